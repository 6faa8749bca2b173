#pragma once

#include "models/contact_answers.hpp"
#include "models/contact_invariants.hpp"
#include "models/through_bytes.hpp"

namespace models {

template <class S, std::size_t N>
class contact_model {
    using point = std::array<S, N>;
    using entity = plain_entity<S, N>;
    using tree_type = vc::spatial_tree<point, std::string>;
    using tracker_type = vc::contact_tracker<point, std::string>;

    struct world {
        tree_type tree;
        tree_type second_tree;
        std::map<vc::entity_handle, entity> entities;  // By `key_of`.
    };

    struct followers {
        tracker_type tracker;
        tracker_type twin;  // It is shown new copies of the trees each time, so it can use no log.
        contact_answers<S, N> answers;
        std::map<handle_pair, value_pair> client;  // It knows nothing but the events.
        bool followed_both = false;
    };

public:
    explicit contact_model(choices& source)
        : pick_(source),
          memory_(source),
          land_(source),
          world_{tree_type(choose_tree_options(source, land_, memory_)),
                 tree_type(choose_tree_options(source, land_, memory_)),
                 {}},
          own_(choose_followers()),
          spaces_(source.any_of({1U, 1U, 3U})),
          has_shapes_(source.one_in(2)),
          has_second_tree_(source.one_in(2)),
          follows_both_(has_second_tree_) {
        for (std::uint32_t left = source.any_of({0U, 15U, 30U, 80U}); left != 0; --left) insert();
    }

    void step() {
        switch (pick_.below(24)) {
            case 0: change_settings(); break;
            case 1: change_rule(); break;
            case 2: roll_back(); break;
            case 3: memory_.round_trip(own_.tracker, pick_, [&] { inspect(); }); break;
            case 4: attempt([&] { own_.tracker.shrink_to_fit(); }); break;
            case 5: pick_.one_in(4) ? clear() : refuse_and_reserve(); break;
            case 6:
                for (const auto& each : world_.entities) move(each.first, 1);
                break;
            case 20: start_new_level(); break;
            case 21: load_old_save(); break;
            case 22: follows_both_ = has_second_tree_ && !pick_.one_in(3); break;
            case 23: shift_origin(); break;
            case 7:
            case 8:
            case 9:
            case 10: drift(); break;
            default:
                for (std::uint32_t left = pick_.below(8); left != 0; --left) edit();
        }
        if (pick_.one_in(6)) through_bytes(own_.tracker, memory_, pick_);
        if (pick_.one_in(12)) tree_through_bytes();
        inspect();
        if (!pick_.one_in(4)) update();
    }

private:
    template <class Action>
    auto attempt(const Action& action) {
        return memory_.attempt(action, [&] { inspect(); });
    }

    template <class Action>
    void on_both(const Action& action) {
        action(own_.tracker);
        action(own_.twin);
    }

    vc::layer_mask any_side() { return pick_.any_of<vc::layer_mask>({vc::all_layers, vc::all_layers, 1, 2, 3, 4, 6}); }
    vc::layer_mask any_layers() { return pick_.any_of<vc::layer_mask>({1, 1, 1, 1, 2, 2, 3, 4, 0, vc::all_layers}); }
    S any_distance() { return pick_.one_in(3) ? 0 : (pick_.one_in(8) ? land_.radius() : land_.length(2)); }
    vc::space_id any_space() { return vc::space_id{pick_.below(spaces_)} << 40U; }
    vc::entity_handle anyone() { return pick_.any_in(world_.entities)->first; }

    followers choose_followers() {
        const vc::contact_options<S> options{{any_side(), any_side()}, any_distance(), any_distance(), &memory_.own};
        return {tracker_type(options), tracker_type(options), {}, {}};
    }

    // The tree

    tree_type& tree_of(vc::entity_handle key) { return is_in_second_tree(key) ? world_.second_tree : world_.tree; }

    /// Calls `use` with the entity's body as the tree takes it.
    template <class Use>
    static auto with_body(const entity& of, const Use& use) {
        if (of.shape) return of.shape->template visit<point>(use);
        if (of.form == body_form::box) return use(of.core);
        return of.form == body_form::point ? use(of.core.lower) : use(vc::sphere<point>{of.core.lower, of.radius});
    }

    /// A box or a sphere that is moved to a point keeps its form, so only a new entity can be a point.
    void give_body(entity& known, bool is_new) {
        const point p = land_.anywhere();
        const double size = pick_.any_of({0.0, 2.0, 3.0, 3.0, 3.0, 5.0, 30.0});
        known.form = pick_.any_of({body_form::box, body_form::sphere, is_new ? body_form::point : known.form});
        known.core = known.form == body_form::box ? land_.box(size) : vc::box<point>{p, p};
        known.radius = known.form == body_form::sphere ? land_.length(size / 2) : 0;
        known.shape.reset();
        if (has_shapes_ && known.form == body_form::box && !pick_.one_in(4)) known.shape = land_.primitive(size);
        shift(known, {});
    }

    static void give_shape(entity& known, const vc::detail::primitive<S, N>& shape) {
        known.shape = shape;
        known.core = vc::detail::to_box<point>(shape.bounds());
    }

    /// Adding also turns a negative zero into zero. The tracker would take a change between them for a move.
    static void shift(entity& known, const point& offset) {
        if (known.shape) {
            return give_shape(known,
                              known.shape->translated(vc::detail::converted<double>(vc::detail::to_vec(offset))));
        }
        for (std::size_t a = 0; a < N; ++a) {
            known.core.lower[a] += offset[a];
            known.core.upper[a] += offset[a];
        }
    }

    void insert() {
        entity added{.core{},
                     .radius = 0,
                     .form{},
                     .layers = any_layers(),
                     .space = any_space(),
                     .value = std::to_string(++serial_),
                     .serial = serial_};
        give_body(added, true);
        const bool is_second = has_second_tree_ && pick_.one_in(2);
        const auto add = [&](const auto& body) {
            return (is_second ? world_.second_tree : world_.tree)
                .insert(body, added.value, {added.layers, added.space});
        };
        world_.entities.emplace(key_of(with_body(added, add).value(), is_second), added);
    }

    void place(vc::entity_handle handle) {
        with_body(world_.entities.at(handle), [&](const auto& body) {
            return tree_of(handle).move(handle_in_tree(handle), body);
        }).value();
    }

    void move(vc::entity_handle handle, double most) {
        shift(world_.entities.at(handle), land_.step_from({}, most));
        place(handle);
    }

    void edit() {
        if (world_.entities.empty() || pick_.one_in(5)) return insert();
        const vc::entity_handle key = anyone();
        const vc::entity_handle handle = handle_in_tree(key);
        tree_type& tree = tree_of(key);
        entity& known = world_.entities.at(key);
        switch (pick_.below(9)) {
            case 0:
                tree.remove(handle).value();
                world_.entities.erase(key);
                stale_ = handle;
                break;
            case 1: tree.set_layers(handle, known.layers = any_layers()).value(); break;
            case 2:
                known.space = any_space();
                with_body(known, [&](const auto& body) { return tree.transfer(handle, known.space, body); }).value();
                break;
            case 3:
                give_body(known, false);
                place(key);
                break;
            case 4:
            case 5:
                tree.value(handle) = known.value = std::to_string(++serial_);
                if (pick_.one_in(2)) break;
                attempt([&] { return own_.tracker.refresh(tree, handle); }).value();
                own_.twin.refresh(tree, handle).value();
                own_.answers.refresh(key, known);
                break;
            default: move(key, 2);
        }
    }

    /// A few entities creep along for several updates, which is when they are given slack.
    void drift() {
        std::vector<std::pair<vc::entity_handle, point>> movers(world_.entities.empty() ? 0 : 1 + pick_.below(12));
        for (auto& [handle, step] : movers) {
            handle = anyone();
            for (S& each : step) each = static_cast<S>(pick_.any_of({-0.25, -0.125, -0.1, 0.0, 0.03, 0.125, 0.25}));
        }
        for (std::uint32_t left = pick_.below(12); left != 0; --left) {
            for (const auto& [handle, step] : movers) {
                if (!world_.entities.contains(handle)) continue;
                entity& known = world_.entities.at(handle);
                shift(known, step);
                // A capsule may turn far within its bounds.
                if (known.shape && known.shape->kind == vc::detail::primitive_kind::capsule && pick_.one_in(3)) {
                    std::swap(known.shape->parts[0][0], known.shape->parts[1][0]);
                }
                place(handle);
            }
            if (pick_.one_in(6)) edit();
            update();
        }
    }

    // The tracker

    void change_settings() {
        const vc::layer_pair layers{any_side(), any_side()};
        const S distance = any_distance();
        const std::uint32_t which = pick_.below(3);
        on_both([&](tracker_type& each) {
            if (which == 0) return each.set_layers(layers);
            (which == 1 ? each.set_radius(distance) : each.set_margin(distance)).value();
            expect((which == 1 ? each.radius() : each.margin()) == distance, "a getter");
        });
    }

    void change_rule() {
        const auto rule = [](const auto& first, const auto& second) {
            return is_allowed(first.value(), second.value());
        };
        const bool is_wanted = !pick_.one_in(3);
        const bool is_kept = is_wanted == own_.tracker.has_rule();
        on_both([&](tracker_type& each) {
            is_kept ? each.refresh_all() : (is_wanted ? each.set_rule(rule) : each.clear_rule());
        });
        own_.answers.is_all_refreshed = true;
    }

    /// The tree goes back with its followers, or without them.
    void roll_back() {
        if (!saved_ || pick_.one_in(3)) {
            saved_.emplace(world_, own_);
            return;
        }
        world_ = saved_->first;
        if (pick_.one_in(2)) own_ = saved_->second;
    }

    /// There and back, since the terrain stays where it is. The twin is not told, and must still be right.
    void shift_origin() {
        point origin = land_.step_from({}, 3);
        if (pick_.one_in(3)) origin[pick_.below(N)] = pick_.any_of<S>({-3000.1F, 4e7F});
        for (int way = 0; way < 2; ++way) {
            world_.tree.shift_origin(origin).value();
            world_.second_tree.shift_origin(origin).value();
            own_.tracker.shift_origin(origin).value();
            for (auto& [key, known] : world_.entities) {
                const vc::entity_handle handle = handle_in_tree(key);
                if (known.shape) {
                    give_shape(known, vc::detail::tree_link::engine_of(tree_of(key)).primitive_of(handle.index()));
                    continue;
                }
                const point center = tree_of(key).position(handle);
                known.core =
                    known.form == body_form::box ? tree_of(key).bounds(handle) : vc::box<point>{center, center};
            }
            for (S& each : origin) each = -each;
            if (pick_.one_in(2)) drift();
        }
    }

    /// Its entities get the handles that the first ones had.
    void start_new_level() {
        world_ = {tree_type(world_.tree.options()), tree_type(world_.second_tree.options()), {}};
        for (int i = 0; i < 30; ++i) insert();
    }

    /// A tracker that has been loaded takes a copy from before the load for another tree, so the copy is loaded too.
    void tree_through_bytes() {
        tree_type world::* const which = has_second_tree_ && pick_.one_in(2) ? &world::second_tree : &world::tree;
        through_bytes(world_.*which, memory_, pick_);
        if (saved_) through_bytes(saved_->first.*which, memory_, pick_);
    }

    /// The tracker is saved, the game goes on, and the old save is loaded beside a tree that has changed since.
    void load_old_save() {
        bytes save;
        vc::save(own_.tracker, save);
        const followers then = own_;
        if (pick_.one_in(3)) start_new_level();
        if (saved_ && pick_.one_in(3)) world_ = saved_->first;
        for (std::uint32_t left = pick_.below(12); left != 0; --left) edit();
        if (pick_.one_in(2)) update();
        own_ = then;
        if (pick_.loads) attempt([&] { return vc::load(own_.tracker, save); }).value();
        if (pick_.one_in(2)) tree_through_bytes();
    }

    void clear() {
        if (pick_.one_in(2)) {
            world_.tree.clear();
            std::erase_if(world_.entities, [](const auto& each) { return !is_in_second_tree(each.first); });
            for (int i = 0; i < 12; ++i) insert();
        } else {
            on_both([](tracker_type& each) { each.clear(); });
            own_.answers.is_cleared = true;
        }
    }

    void refuse_and_reserve() {
        tracker_type& tracker = own_.tracker;
        expect(tracker.set_radius(-1) == vc::errc::negative_distance &&
                   tracker.set_margin(std::numeric_limits<S>::quiet_NaN()) == vc::errc::not_finite &&
                   tracker.reserve(1, vc::count_limit + 1) == vc::errc::limit_reached &&
                   (world_.entities.contains(stale_) || tracker.refresh(world_.tree, stale_) == vc::errc::stale_handle),
               "bad input is refused");
        const std::size_t count = pick_.below(200);
        attempt([&] { return tracker.reserve(count, count); }).value();
    }

    /// A leave may be of a contact from when the tracker followed another number of trees.
    std::vector<plain_event> plain(std::span<const typename tracker_type::event> events) const {
        std::vector<plain_event> all;
        for (const auto& each : events) {
            const bool spans_two = each.kind == vc::transition::enter ? follows_both_ : own_.followed_both;
            all.emplace_back(each.kind, handle_pair{each.first, key_of(each.second, spans_two)},
                             value_pair{each.first_value, each.second_value}, each.cause);
        }
        return all;
    }

    void update() {
        const bool has_executor = pick_.one_in(2);
        const tree_type& second = follows_both_ ? world_.second_tree : world_.tree;
        const std::vector<plain_event> events = plain(attempt([&] {
            return has_executor ? own_.tracker.update(world_.tree, second, support::backward_executor{})
                                : own_.tracker.update(world_.tree, second);
        }));
        for (const auto& [kind, both, values, why] : events) {
            if (kind == vc::transition::enter) {
                expect(own_.client.emplace(both, values).second, "an enter is new");
            } else {
                const auto entered = own_.client.extract(both);
                expect(entered && entered.mapped() == values, "a leave matches its enter");
            }
        }
        expect(events ==
                   own_.answers.update(world_.entities, own_.tracker.options(), own_.tracker.has_rule(), follows_both_),
               "the events");
        const tree_type copy = world_.tree;
        expect(events == plain(follows_both_ ? own_.twin.update(copy, tree_type(second)) : own_.twin.update(copy)),
               "the same events without the log");
        own_.followed_both = follows_both_;
        inspect_invariants(own_.tracker, world_.tree, second);
        inspect();
    }

    void inspect() const {
        const tracker_type& tracker = own_.tracker;
        inspect_pair_table(vc::detail::snapshot_access::state_of(tracker).engine);
        std::vector<handle_pair> wanted;
        std::map<vc::entity_handle, std::vector<vc::entity_handle>> partners{{stale_, {}}};
        std::map<vc::entity_handle, std::vector<vc::entity_handle>> firsts_of{{stale_, {}}};
        for (const auto& [both, values] : own_.client) {
            const handle_pair handles{both.first, handle_in_tree(both.second)};
            expect(tracker.touches(handles.first, handles.second) != own_.answers.is_cleared, "a contact touches");
            if (own_.answers.is_cleared) continue;
            wanted.push_back(handles);
            partners[handles.first].push_back(handles.second);
            firsts_of[handles.second].push_back(handles.first);
            partners.try_emplace(handles.second);
            if (!own_.followed_both) partners[handles.second].push_back(handles.first);
        }
        std::vector<handle_pair> all;
        tracker.for_each_contact(all);
        expect(all == wanted && tracker.size() == wanted.size(), "all contacts");
        const vc::entity_handle someone = wanted.empty() ? stale_ : wanted.back().second;
        std::vector<vc::entity_handle> found;
        for (const auto& [handle, others] : partners) {
            tracker.for_each_contact_of(handle, found);
            expect(found == sorted(others), "an entity's contacts");
            expect(tracker.touches(handle, someone) == (std::ranges::count(others, someone) != 0), "whether two touch");
            tracker.for_each_contact_of_second(handle, found);
            expect(found == sorted(firsts_of[handle]), "the contacts in which an entity is the second");
        }
    }

    choices& pick_;
    model_memory memory_;
    terrain<S, N> land_;
    world world_;
    followers own_;
    std::optional<std::pair<world, followers>> saved_;
    std::uint32_t spaces_;
    bool has_shapes_;
    bool has_second_tree_;
    bool follows_both_;
    vc::entity_handle stale_;
    int serial_ = 0;
};

}  // namespace models
