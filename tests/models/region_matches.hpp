// The rules by which a tracker finds its regions in a tree that is no copy of the one that it last saw.
#pragma once

#include <set>

#include "models/region_model.hpp"

namespace models {

template <class Point>
class plain_matches {
public:
    enum trust : std::uint8_t { no_match, doubtful, certain };
    struct match {
        vc::region_handle region{};
        trust level = no_match;
    };

    /// `remembered` are the regions of `then` that agents were in, and their coordinate systems.
    plain_matches(const plain_map<Point>& then, const std::set<vc::region_handle>& remembered,
                  const plain_map<Point>& now)
        : then_(then), now_(now) {
        std::set<vc::region_handle> taken;
        for (const vc::region_handle each : remembered) {
            const vc::region_handle found = namesake_of(each);
            all_[each] = {found, found ? certain : no_match};
            taken.insert(found);
        }
        const auto is_left = [&](vc::region_handle each, const auto& /*region*/) {
            return remembered.contains(each) && all_.at(each).level == no_match && !taken.contains(each);
        };
        for (const vc::region_handle each : now.select(is_left)) {
            const trust level =
                std::min({by_content(each), trust_in(now.all.at(each).parent), trust_in(now.system_of(each), each)});
            all_[each] = {level != no_match ? each : vc::region_handle{}, level};
        }
    }

    [[nodiscard]] match operator[](vc::region_handle remembered) const {
        return all_.contains(remembered) ? all_.at(remembered) : match{};
    }

    /// What becomes of a region that an agent was given before the save.
    [[nodiscard]] vc::region_handle given(vc::region_handle region) const {
        const bool is_named_system =
            then_.all.contains(region) && then_.all.at(region).is_system && has_path_to_itself(then_, region);
        const vc::region_handle found = is_named_system ? namesake_of(region) : (*this)[region].region;
        return found ? found : region;
    }

private:
    /// Empty for a region with no name.
    static std::string names_of(const plain_map<Point>& map, vc::region_handle region) {
        std::string names;
        if (map.all.at(region).name.empty()) return names;
        for (const vc::region_handle each : map.path_to(region)) {
            if (!map.all.at(each).name.empty())
                names += (map.all.at(each).is_system ? "//" : "/") + map.all.at(each).name;
        }
        return names;
    }

    static regions all_named(const plain_map<Point>& map, const std::string& names) {
        return map.select([&](vc::region_handle each, const auto& /*region*/) {
            return !names.empty() && names_of(map, each) == names;
        });
    }

    static bool has_path_to_itself(const plain_map<Point>& map, vc::region_handle region) {
        return all_named(map, names_of(map, region)).size() == 1;
    }

    [[nodiscard]] vc::region_handle namesake_of(vc::region_handle region) const {
        const regions found = all_named(now_, names_of(then_, region));
        return has_path_to_itself(then_, region) && found.size() == 1 ? found[0] : vc::region_handle{};
    }

    [[nodiscard]] trust by_content(vc::region_handle region) const {
        const auto& was = then_.all.at(region);
        const auto& is = now_.all.at(region);
        if (was.made_from != is.made_from || (was.value != is.value && was.value_set_at == is.value_set_at))
            return no_match;
        const bool may_have_shifted = was.value != is.value && then_.additions != now_.additions;
        return has_path_to_itself(then_, region) || may_have_shifted ? doubtful : certain;
    }

    [[nodiscard]] trust trust_in(vc::region_handle above, vc::region_handle self = {}) const {
        if (above == self || !all_.contains(above)) return certain;
        return all_.at(above).region == above ? all_.at(above).level : no_match;
    }

    const plain_map<Point>& then_;
    const plain_map<Point>& now_;
    std::map<vc::region_handle, match> all_;
};

}  // namespace models
