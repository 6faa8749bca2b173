// Working memory, which is no part of a structure's value. It is all `scratch`, and the kind of call says who holds it:
// the structure itself for an edit or an update, a `shared_scratch` for a const pass, and a `local_buffer` for a query.
#pragma once

#include <vicinity/containers/buffer.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A buffer that is kept for its capacity. A copy starts empty, and assignment leaves it alone.
template <class T>
class scratch : public buffer<T, std::size_t, buffer_growth::on_any_thread> {
    using base = buffer<T, std::size_t, buffer_growth::on_any_thread>;

public:
    explicit scratch(memory* resource) noexcept : base(resource) {}
    scratch(const scratch& other) noexcept : base(other.resource()) {}
    scratch(scratch&&) noexcept = default;
    ~scratch() = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it does nothing.
    scratch& operator=(const scratch& /*other*/) noexcept { return *this; }

    void prepare_for(const scratch& /*other*/) noexcept {}

    [[nodiscard]] std::size_t bytes() const noexcept {
        std::size_t total = base::bytes();
        if constexpr (requires(const T& element) { element.bytes(); }) {
            for (const T& element : *this) total += element.bytes();
        }
        return total;
    }

    void shrink_to_fit() noexcept { const base released(static_cast<base&&>(*this)); }
};

/// Gives each of `count` tasks a workspace of its own. If the array must grow they all start afresh, since the code to
/// move them would take long to compile.
template <class Workspace>
void provide_workspaces(scratch<Workspace>& workspaces, std::size_t count) {
    if (count > workspaces.capacity()) workspaces.clear_and_reserve(count);
    while (workspaces.size() < count) workspaces.emplace_in_room(workspaces.resource());
}

/// A const query's scratch: on the stack until it outgrows `Capacity`.
template <class T, std::size_t Capacity>
    requires is_plain_data<T>
class local_buffer {
public:
    using value_type = T;

    explicit local_buffer(memory* resource) noexcept : spill_(resource) {}
    local_buffer(const local_buffer&) = delete;
    local_buffer& operator=(const local_buffer&) = delete;
    ~local_buffer() = default;

    [[nodiscard]] VICINITY_INLINE T& operator[](std::size_t i) noexcept {
        VICINITY_ASSERT(i < size_);
        return data_[i];
    }
    [[nodiscard]] VICINITY_INLINE T* begin() noexcept { return data_; }
    [[nodiscard]] VICINITY_INLINE T* end() noexcept { return data_ + size_; }
    [[nodiscard]] T& back() noexcept { return (*this)[size_ - 1]; }
    [[nodiscard]] VICINITY_INLINE std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

    VICINITY_INLINE void reserve(std::size_t count) {
        if (count > capacity_) spill(2 * count);
    }
    VICINITY_INLINE void resize(std::size_t count) {
        reserve(count);
        size_ = count;
    }
    VICINITY_INLINE void push_back(const T& value) {
        reserve(size_ + 1);
        data_[size_++] = value;
    }
    void pop_back() noexcept {
        VICINITY_ASSERT(size_ != 0);
        --size_;
    }
    void clear() noexcept { size_ = 0; }

private:
    VICINITY_NOINLINE void spill(std::size_t capacity) {
        const bool was_local = spill_.empty();
        spill_.resize(capacity);
        if (was_local) std::memcpy(static_cast<void*>(spill_.data()), local_, size_ * sizeof(T));
        data_ = spill_.data();
        capacity_ = capacity;
    }

    alignas(T) std::byte local_[Capacity * sizeof(T)];
    scratch<T> spill_;
    T* data_ = reinterpret_cast<T*>(local_);
    std::size_t size_ = 0;
    std::size_t capacity_ = Capacity;
};

/// Workspaces that a const call may borrow, so that a warmed-up frame allocates nothing. Const calls may run on many
/// threads at once. One of them gets these, and the others make their own.
template <class Workspace>
class shared_scratch {
public:
    explicit shared_scratch(memory* resource) noexcept : workspaces_(resource) {}
    shared_scratch(const shared_scratch& other) noexcept : workspaces_(other.workspaces_.resource()) {}
    ~shared_scratch() = default;
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it does nothing.
    shared_scratch& operator=(const shared_scratch& /*other*/) noexcept { return *this; }

    void prepare_for(const shared_scratch& /*other*/) noexcept {}
    [[nodiscard]] std::size_t bytes() const noexcept { return bytes_.load(std::memory_order_relaxed); }

    void shrink_to_fit() noexcept {
        workspaces_.shrink_to_fit();
        bytes_ = 0;
    }

    class loan {
    public:
        /// `fallback` is for the workspaces that it makes, if the shared ones are out.
        loan(const shared_scratch& lender, memory* fallback) noexcept
            : own_(fallback), lender_(lender.is_lent_.exchange(true, std::memory_order_acquire) ? nullptr : &lender) {}
        loan(const loan&) = delete;
        loan& operator=(const loan&) = delete;

        ~loan() {
            if (lender_ == nullptr) return;
            lender_->bytes_.store(lender_->workspaces_.bytes(), std::memory_order_relaxed);
            lender_->is_lent_.store(false, std::memory_order_release);
        }

        /// At least `count` of them.
        Workspace* take(std::size_t count) {
            scratch<Workspace>& workspaces = lender_ != nullptr ? lender_->workspaces_ : own_;
            provide_workspaces(workspaces, count);
            return workspaces.data();
        }

    private:
        scratch<Workspace> own_;
        const shared_scratch* lender_;
    };

private:
    mutable scratch<Workspace> workspaces_;
    mutable std::atomic<bool> is_lent_{false};
    mutable std::atomic<std::size_t> bytes_{0};
};

}  // namespace vicinity::detail::inline VICINITY_ISA
