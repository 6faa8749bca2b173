#pragma once

#include <vicinity/containers/buffer.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// One bit for each index. `Words` is `scratch<std::uint64_t>` for a set that is no part of a structure's value.
template <class Words = buffer<std::uint64_t>>
class bit_set {
public:
    static constexpr std::size_t word_bits = 64;

    explicit bit_set(memory* resource) noexcept : words_(resource) {}
    static void parts(auto list) { list(&bit_set::words_); }
    [[nodiscard]] std::size_t bytes() const noexcept { return words_.bytes(); }

    void reserve(std::size_t count) { words_.reserve((count + word_bits - 1) / word_bits); }

    /// Makes room for the indices below `count`. New ones are not in the set.
    void provide_for(std::size_t count) { words_.extend((count + word_bits - 1) / word_bits, 0); }

    [[nodiscard]] VICINITY_INLINE bool contains(std::size_t index) const noexcept {
        return (words_[index / word_bits] & bit_of(index)) != 0;
    }
    VICINITY_INLINE void insert(std::size_t index) noexcept { words_[index / word_bits] |= bit_of(index); }
    VICINITY_INLINE void erase(std::size_t index) noexcept { words_[index / word_bits] &= ~bit_of(index); }

    /// Keeps the room.
    void clear() noexcept {
        for (std::uint64_t& word : words_) word = 0;
    }

    /// Calls `visit(index)` for each member, in rising order.
    template <class Visit>
    VICINITY_INLINE void for_each(const Visit& visit) const {
        for (std::size_t word = 0; word < words_.size(); ++word) {
            for (std::uint64_t rest = words_[word]; rest != 0; rest &= rest - 1) {
                visit(narrow(word * word_bits + static_cast<std::size_t>(std::countr_zero(rest))));
            }
        }
    }

    /// For kernels that work on many bits at once. Index `i` is `bit_of(i)` in word `i / word_bits`.
    [[nodiscard]] slice<std::uint64_t> words() noexcept { return {words_.data(), words_.size()}; }
    [[nodiscard]] slice<const std::uint64_t> words() const noexcept { return {words_.data(), words_.size()}; }
    [[nodiscard]] VICINITY_INLINE static std::uint64_t bit_of(std::size_t index) noexcept {
        return std::uint64_t{1} << index % word_bits;
    }

private:
    Words words_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
