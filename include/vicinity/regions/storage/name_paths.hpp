// Finds a region by the hash of its path of names: its own, and those of its ancestors that have one. A saved tracker
// knows a region by that hash, as long as no other region shares it.
#pragma once

#include <vicinity/containers/hash_table.hpp>
#include <vicinity/core/stamp.hpp>
#include <vicinity/regions/storage/fingerprint.hpp>
#include <vicinity/regions/types.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// The hash of a path of names. Its lowest bit is set for a coordinate system.
enum name_path : std::uint64_t {};

inline constexpr name_path no_name_path{0};

inline name_path extended(name_path outer, std::string_view name, bool is_system) noexcept {
    return name_path{(fingerprint(outer).add(name).value() | 3U) ^ (is_system ? 0U : 1U)};
}

class name_path_index {
public:
    explicit name_path_index(memory* resource) noexcept : systems_(resource), others_(resource) {}
    static void parts(auto list) { list(&name_path_index::systems_, &name_path_index::others_); }

    /// Changes whenever a coordinate system gains or loses a path, or a region that stays gets another `unique` one.
    [[nodiscard]] std::uint64_t stamp() const noexcept { return stamp_; }
    void note_change() noexcept { stamp_ = unique_stamp(); }

    /// After this there is room for one more region, and for each to have a path to itself. So only naming can fail.
    void make_room(bool is_system) {
        (is_system ? systems_ : others_).reserve(region_counts_[is_system ? 1 : 0] + 1, hash_of);
    }

    void insert(name_path path, region_index region) noexcept {
        ++region_counts_[path & 1U];
        entry& found = table_of(*this, path).find(path, has_path{path});
        if (is_of_system(path) || found.count == 1) note_change();
        if (found.is_vacant()) {
            table_of(*this, path).insert(path, {path, 1, region});
        } else {
            found = {path, found.count + 1, found.regions ^ region};
        }
    }

    void erase(name_path path, region_index region) noexcept {
        --region_counts_[path & 1U];
        entry& found = table_of(*this, path).find(path, has_path{path});
        VICINITY_ASSERT(!found.is_vacant());
        if (is_of_system(path) || found.count == 2) note_change();
        if (found.count == 1) {
            table_of(*this, path).erase(found, hash_of);
        } else {
            found = {path, found.count - 1, found.regions ^ region};
        }
    }

    /// The region with this path, or `no_region` if there is none or there are several.
    [[nodiscard]] region_index unique(name_path path) const noexcept {
        if (path == no_name_path || table_of(*this, path).empty()) return no_region;
        const entry& found = table_of(*this, path).find(path, has_path{path});
        return found.count == 1 ? region_index{found.regions} : no_region;
    }

    [[nodiscard]] std::size_t system_count() const noexcept { return systems_.size(); }

    /// Calls `visit(region, path)` for each coordinate system that has a path to itself, in no order.
    template <class Visit>
    void for_each_unique_system(const Visit& visit) const {
        systems_.for_each([&](const entry& each) {
            if (each.count == 1) visit(region_index{each.regions}, each.path);
        });
    }

private:
    struct entry {
        name_path path = no_name_path;
        std::uint32_t count = 0;
        std::uint32_t regions = 0;  // The exclusive or of their slots, which is the slot itself once one is left.

        [[nodiscard]] bool is_vacant() const noexcept { return count == 0; }
    };

    struct has_path {
        bool operator()(const entry& each) const noexcept { return each.path == path; }
        name_path path;
    };

    static std::uint64_t hash_of(const entry& each) noexcept { return each.path; }
    static bool is_of_system(name_path path) noexcept { return (path & 1U) != 0; }
    static auto table_of(auto& self, name_path path) noexcept -> decltype((self.systems_)) {
        return is_of_system(path) ? self.systems_ : self.others_;
    }

    hash_table<entry> systems_;  // Apart, so that listing them costs nothing for the others.
    hash_table<entry> others_;
    std::size_t region_counts_[2]{};
    std::uint64_t stamp_ = unique_stamp();
};

}  // namespace vicinity::detail::inline VICINITY_ISA
