// The regions' names. Each named region is in two lists, which a hash table finds: one of the regions that have its
// name, and one of its siblings that have it.
#pragma once

#include <vicinity/containers/hash_table.hpp>
#include <vicinity/containers/linked_list.hpp>
#include <vicinity/containers/list_pool.hpp>
#include <vicinity/containers/scratch.hpp>
#include <vicinity/regions/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

class name_table {
public:
    /// In place of a parent: under any.
    static constexpr region_index anywhere = no_region;

    explicit name_table(memory* resource) noexcept
        : letters_(resource), entries_(resource), lists_(resource), staged_(resource) {}
    static void parts(auto list) {
        list(&name_table::letters_, &name_table::entries_, &name_table::lists_, &name_table::staged_);
    }

    [[nodiscard]] static bool is_valid(std::string_view name) noexcept {
        return name.size() <= 65'535 && name.find('/') == std::string_view::npos;
    }

    [[nodiscard]] std::string_view name_of(region_index region) const noexcept {
        if (region >= entries_.size()) return {};
        return {letters_.data() + entries_[region].letters.first, entries_[region].letters.size};
    }

    /// The half of naming that can fail. The name is copied first, since it may be a view of one of ours.
    void stage(region_index region, std::string_view name) {
        staged_.resize(name.size());
        if (name.empty()) return;
        std::memcpy(staged_.data(), name.data(), name.size());
        entries_.extend(region + std::size_t{1}, {});
        letters_.reserve(entries_[region].letters, name.size());
        // There is room for every named region to have two lists to itself, so that reparenting cannot fail.
        lists_.reserve(2 * (named_count_ + 1), hash_of);
    }

    /// Gives the name that was staged to a region that has none.
    void commit(region_index region, region_index parent) {
        if (staged_.empty()) return;
        letters_.assign(entries_[region].letters, staged_);
        link(region, parent);
    }

    /// The same for any region.
    void commit_in_place_of_old(region_index region, region_index parent) {
        staged_.empty() ? erase(region) : unlink(region);
        commit(region, parent);
    }

    void reparent(region_index region, region_index parent) noexcept {
        if (name_of(region).empty()) return;
        unlink(region);
        link(region, parent);
    }

    void erase(region_index region) noexcept {
        if (region >= entries_.size()) return;
        unlink(region);
        letters_.release(entries_[region].letters);
    }

    /// In no order.
    template <class Visit>
    void for_each_named(region_index parent, std::string_view name, const Visit& visit) const {
        if (lists_.empty()) return;
        const std::uint32_t key = key_of(parent, name);
        for (region_index each = lists_.find(hash_of({key}), has_key{key}).first; each != no_region;
             each = entries_[each].links[key & 1U].next) {
            if ((parent == anywhere || entries_[each].parent == parent) && name_of(each) == name) visit(each);
        }
    }

private:
    struct entry {
        list_ref letters;
        region_index parent = no_region;
        list_link<region_index> links[2];  // By the lowest bit of the list's key.
    };

    /// Names whose keys collide share a list.
    struct list_head {
        std::uint32_t key = 0;
        region_index first = no_region;

        [[nodiscard]] bool is_vacant() const noexcept { return first == no_region; }
    };

    struct has_key {
        bool operator()(const list_head& head) const noexcept { return head.key == key; }
        std::uint32_t key;
    };

    static std::uint64_t hash_of(const list_head& head) noexcept { return std::uint64_t{head.key} << 32U; }

    /// A hash whose lowest bit tells the two kinds of list apart.
    static std::uint32_t key_of(region_index parent, std::string_view name) noexcept {
        std::uint64_t hash = scrambled(parent);
        for (const char letter : name) hash = scrambled(hash + static_cast<unsigned char>(letter));
        return static_cast<std::uint32_t>(hash) << 1U | static_cast<std::uint32_t>(parent == anywhere);
    }

    auto link_in(std::uint32_t key) noexcept {
        return [this, key](region_index each) -> list_link<region_index>& { return entries_[each].links[key & 1U]; };
    }

    void link(region_index region, region_index parent) noexcept {
        ++named_count_;
        entries_[region].parent = parent;
        for (const region_index scope : {parent, anywhere}) {
            const std::uint32_t key = key_of(scope, name_of(region));
            if (list_head& head = lists_.find(hash_of({key}), has_key{key}); !head.is_vacant()) {
                link_first(head.first, region, link_in(key));
            } else {
                link_in(key)(region) = {};
                lists_.insert(hash_of({key}), {key, region});
            }
        }
    }

    VICINITY_NOINLINE void unlink(region_index region) noexcept {
        if (name_of(region).empty()) return;
        --named_count_;
        for (const region_index scope : {entries_[region].parent, anywhere}) {
            const std::uint32_t key = key_of(scope, name_of(region));
            list_head& head = lists_.find(hash_of({key}), has_key{key});
            if (head.first == region && link_in(key)(region).next == no_region) {
                lists_.erase(head, hash_of);
            } else {
                unlink_from(head.first, region, link_in(key));
            }
        }
    }

    list_pool<char> letters_;
    buffer<entry> entries_;
    hash_table<list_head> lists_;
    scratch<char> staged_;
    std::size_t named_count_ = 0;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
