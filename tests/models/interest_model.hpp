// Random edits to an interest manager and to its brute-force twin, with an audit after each update.
#pragma once

#include "models/interest_audit.hpp"
#include "models/interest_sending.hpp"
#include "models/through_bytes.hpp"

template <>
struct vicinity::snapshot_traits<models::creature> {
    static void write(snapshot_writer& out, const models::creature& each) { out.write(each.team, each.is_hidden); }
    static models::creature read(snapshot_reader& in) { return {in.read<std::uint32_t>(), in.read<bool>()}; }
};

namespace models {

/// With a `Crowd`, that many stand in the patch from the start, and most perceivers have all of it in range and a cap.
template <class S, std::size_t N, std::size_t Crowd = 0>
class interest_model {
    using truth = interest_truth<S, N>;
    using point = typename truth::point;
    using box = typename truth::box;
    using entity = typename truth::entity;
    using perceiver = typename truth::perceiver;
    using manager = vc::interest_manager<point, typename truth::creature>;

public:
    explicit interest_model(choices& source)
        : pick_(source),
          memory_(source),
          land_(source),
          world_(choose_tree_options(source, land_, memory_)),
          saved_world_(world_),
          has_bodies_(source.one_in(2)),
          has_shapes_(has_bodies_ && source.one_in(2)),
          has_spaces_(source.one_in(2)),
          is_calm_(Crowd != 0 || source.one_in(2)) {
        if constexpr (Crowd != 0) gather_crowd();
    }

    /// Short steps and few other changes are what lets lists of candidates last, and changes be traced one by one.
    void step() {
        const bool is_eventful = now_.entities.size() < 30 || pick_.one_in(is_calm_ ? 20 : 3);
        for (std::uint32_t left = pick_.below(is_eventful ? 60 : 3); left != 0; --left) {
            pick_.one_in(4) ? edit_perceiver() : edit_entity();
        }
        if (is_calm_) drift();
        if (pick_.one_in(way_back_ ? 2 : 15)) shift_origin();
        if (pick_.one_in(is_calm_ ? 40 : 10)) edit_whole();
        if (pick_.one_in(10)) {
            saved_world_ = world_;
            saved_ = now_;
        } else if (pick_.one_in(is_calm_ ? 40 : 15)) {
            roll_back();
        }
        if (pick_.one_in(is_calm_ ? 16 : 6)) through_bytes(world_, memory_, pick_);
        attempt([&] { return pick_.one_in(2) ? world_.update() : world_.update(support::backward_executor{}); });
        interest_audit<S, N>(world_, now_).run();
        if (!now_.perceivers.empty() && pick_.one_in(3)) serve(pick_.any_in(now_.perceivers)->first);
    }

private:
    template <class Action>
    auto attempt(const Action& action) {
        return memory_.attempt(action, [&] {
            expect(world_.size() == now_.entities.size() && world_.perceiver_count() == now_.perceivers.size(),
                   "nothing is lost");
        });
    }

    void gather_crowd() {
        const int usual_priority = pick_.any_of({0, 0, 1, -1});
        has_priorities_ = usual_priority != 0 || pick_.one_in(2);
        while (now_.entities.size() < Crowd) {
            const entity added{{}, {}, {}, {.priority = usual_priority}, {pick_.below(2), pick_.one_in(4)}};
            const point place = land_.inside();
            const vc::capsule<point> body{place, land_.step_from(place, 1), land_.length(0.5)};
            const bool is_capsule = has_shapes_ && pick_.one_in(4);
            const vc::entity_handle handle = attempt([&] {
                                                 return is_capsule ? world_.insert(body, added.value, added.options)
                                                                   : world_.insert(place, added.value, added.options);
                                             }).value();
            now_.entities[handle] = added;
            read_body(handle);
        }
        while (now_.perceivers.size() < 4) edit_perceiver();
    }

    int any_priority() { return has_priorities_ ? pick_.any_of({-1, 0, 0, 0, 1, 2}) : 0; }
    vc::layer_mask any_layers() { return pick_.one_in(4) ? pick_.below(4) : vc::all_layers; }
    vc::space_id any_space() { return has_spaces_ ? pick_.any_of<vc::space_id>({0, 0, 7, 7, ~vc::space_id{0}}) : 0; }

    // Entities

    /// The tree's own model holds it to the bodies that it is given.
    void read_body(vc::entity_handle handle) {
        const auto entry = vc::detail::tree_link::entry_of(world_.tree(), handle.index());
        entity& known = now_.entities.at(handle);
        known.center = entry.position();
        known.core = entry.is_box() ? entry.bounds() : box{known.center, known.center};
        known.radius = entry.is_sphere() ? std::optional(entry.radius()) : std::nullopt;
        known.witness = known.center;
        known.shape.reset();
        if (entry.is_point() || entry.is_box() || entry.is_sphere()) return;
        known.shape = entry.visit_shape([](const auto& shape) { return vc::detail::primitive_of(shape); });
        known.core = vc::detail::to_box<point>(known.shape->bounds());
        if (const auto face = entry.as_triangle()) {
            for (std::size_t a = 0; a < N; ++a) {
                const auto [lowest, highest] = std::minmax({face->a[a], face->b[a], face->c[a]});
                known.witness[a] = std::clamp((face->a[a] + face->b[a] + face->c[a]) / 3, lowest, highest);
            }
        }
    }

    /// Hands the action a point or a shape.
    template <class Action>
    auto with_any_place(const Action& action) {
        const point p = land_.anywhere();
        const box bounds = land_.box(4);
        vc::sphere<point> ball{p, land_.length(3)};
        if (pick_.one_in(8)) {  // A planet, whose surface is near and whose distances are coarsely rounded.
            ball.radius = pick_.any_of<S>({500, 1e5F, 1e7F, 1e9F});
            ball.center[0] -= ball.radius;
        }
        if (has_shapes_ && pick_.one_in(2)) {
            const vc::detail::primitive<S, N> shape = land_.primitive(4);
            return attempt([&] { return shape.template visit<point>(action); });
        }
        const std::uint32_t kind = has_bodies_ ? pick_.below(4) : 0;
        return attempt([&] { return kind == 1 ? action(bounds) : (kind == 2 ? action(ball) : action(p)); });
    }

    void insert() {
        const entity added{{},
                           {},
                           {},
                           {any_layers(), pick_.one_in(12) ? land_.length(12) : 0, any_priority(), any_space()},
                           {pick_.below(2), pick_.one_in(4)}};
        std::vector<vc::entity_handle> handles;
        if (pick_.one_in(8)) {
            const std::array places{land_.anywhere(), land_.bad().first, land_.anywhere()};
            const auto value_of = [&](const point& /*place*/) { return added.value; };
            const vc::batch_report report =
                attempt([&] { return world_.insert_all(places, std::identity{}, value_of, handles, added.options); });
            expect(report.accepted == 2 && report.first_skipped == 1 && std::erase(handles, vc::entity_handle{}) == 1,
                   "a bulk insert skips what is bad");
        } else {
            handles.push_back(with_any_place([&](const auto& place) {
                                  return world_.insert(place, added.value, added.options);
                              }).value());
        }
        for (const vc::entity_handle handle : handles) {
            now_.entities[handle] = added;
            read_body(handle);
        }
    }

    void edit_entity() {
        if (now_.entities.empty() || pick_.one_in(now_.entities.size() < 60 ? 3 : 12)) return insert();
        const vc::entity_handle handle = pick_.any_in(now_.entities)->first;
        entity& known = now_.entities[handle];
        switch (pick_.below(16)) {
            case 0:
            case 1:
                attempt([&] { return world_.remove(handle); }).value();
                now_.entities.erase(handle);
                std::erase_if(now_.perceivers, [&](const auto& each) { return each.second.follows == handle; });
                return;
            case 2:
                known.options.layers = any_layers();
                attempt([&] { return world_.set_layers(handle, known.options.layers); }).value();
                break;
            case 3:
                known.options.reach = pick_.one_in(2) ? 0 : land_.radius();
                attempt([&] { return world_.set_reach(handle, known.options.reach); }).value();
                break;
            case 4: world_.set_priority(handle, known.options.priority = any_priority()); break;
            case 5:
                world_.value(handle) = known.value = {pick_.below(2), pick_.one_in(2)};
                attempt([&] { return world_.refresh(handle); }).value();
                break;
            case 6:
                expect(!world_.move(handle, land_.bad().first) && !world_.set_reach(handle, -1),
                       "bad input is refused");
                break;
            case 7:
                known.options.space = any_space();
                with_any_place([&](const auto& place) {
                    return world_.transfer(handle, known.options.space, place);
                }).value();
                break;
            case 8:
            case 9: with_any_place([&](const auto& place) { return world_.move(handle, place); }).value(); break;
            default: {
                const point to = land_.step_from(known.center, 1);
                attempt([&] { return world_.move(handle, to); }).value();
            }
        }
        read_body(handle);
    }

    /// Most entities take a short step, or just one or two do. Each keeps its heading, so that steps add up. Spheres
    /// grow.
    void drift() {
        const bool are_all_moving = pick_.one_in(2);
        const S stride = land_.length(0.3);
        std::vector<vc::entity_handle> handles;
        std::vector<point> places;
        for (const auto& [handle, each] : now_.entities) {
            if (!are_all_moving && !pick_.one_in(40)) continue;
            point to = each.center;
            to[handle.index() / 2 % N] += handle.index() % 2 == 0 ? stride : -stride;
            if (each.radius && pick_.one_in(2)) {
                attempt([&] { return world_.move(handle, vc::sphere<point>{each.center, *each.radius + stride}); });
                read_body(handle);
            } else if (const auto plank = world_.tree().at(handle).as_capsule(); plank && pick_.one_in(2)) {
                // It turns far, and its bounds stay as they are.
                std::array turned{*plank};
                std::swap(turned[0].from[0], turned[0].to[0]);
                expect(attempt([&] { return world_.move_all(std::array{handle}, turned); }).accepted == 1, "a turn");
                read_body(handle);
            } else {
                handles.push_back(handle);
                places.push_back(to);
            }
        }
        attempt([&] { return world_.move_all(handles, places); });
        for (const vc::entity_handle handle : handles) read_body(handle);
    }

    // Perceivers

    vc::perceiver_options<S> any_options() {
        vc::perceiver_options<S> options{land_.radius(), pick_.one_in(2) ? land_.length(2) : 0, pick_.below(100),
                                         any_layers()};
        if (pick_.one_in(is_calm_ ? 12 : 3)) options.mode = vc::interest_mode::chunks;
        if (pick_.one_in(3)) options.cap = pick_.below(6);
        if (pick_.one_in(options.cap == vc::no_limit ? 4 : 2)) options.budget = pick_.below(3);
        options.chunk_events = pick_.one_in(3);
        if (pick_.one_in(2)) options.load_radius = land_.length(6);
        options.wakes = pick_.one_in(3);
        options.budget_by_priority = pick_.one_in(2);
        options.space = any_space();
        if (Crowd != 0 && !pick_.one_in(8)) {
            options.radius = 20 + land_.length(10);
            options.cap = 1 + pick_.below(8);
            options.space = 0;
        }
        return options;
    }

    /// Chooses a fixed range, and hands it to the action.
    template <class Action>
    auto with_any_range(perceiver& eye, const Action& action) {
        const bool is_box = pick_.one_in(2);
        eye.fixed = land_.box(is_box ? 6 : 0);
        eye.options.radius = is_box ? 0 : (Crowd != 0 ? 25 : land_.radius());
        return attempt([&] {
            return is_box ? action(eye.fixed) : action(vc::sphere<point>{eye.fixed.lower, eye.options.radius});
        });
    }

    void edit_perceiver() {
        const vc::entity_handle target =
            now_.entities.empty() ? vc::entity_handle{} : pick_.any_in(now_.entities)->first;
        if (now_.perceivers.empty() ||
            pick_.one_in(now_.perceivers.size() < (is_calm_ && Crowd == 0 ? 24 : 8) ? 2 : 12)) {
            perceiver added{pick_.one_in(4) ? vc::entity_handle{} : target, {}, any_options()};
            const auto handle = added.follows ? attempt([&] { return world_.add_perceiver(target, added.options); })
                                              : with_any_range(added, [&](const auto& range) {
                                                    return world_.add_perceiver(range, added.options);
                                                });
            now_.perceivers[handle.value()] = added;
            return;
        }
        const vc::perceiver_handle handle = pick_.any_in(now_.perceivers)->first;
        perceiver& eye = now_.perceivers[handle];
        switch (pick_.below(10)) {
            case 0:
                attempt([&] { return world_.remove(handle); }).value();
                now_.perceivers.erase(handle);
                break;
            case 1: {
                vc::perceiver_options<S> options = any_options();
                attempt([&] { return world_.set_options(handle, options); }).value();
                options.tag = eye.options.tag;
                options.space = eye.options.space;
                if (!eye.follows) options.radius = eye.options.radius;
                eye.options = options;
                break;
            }
            case 2:
                if (pick_.one_in(2)) {
                    world_.set_radius(handle, eye.options.radius = land_.radius());
                } else {
                    eye.options.cap = pick_.any_of<std::size_t>({1, 4, vc::no_limit});
                    world_.set_options(handle, {.cap = eye.options.cap});
                }
                break;
            case 3:
                if (!eye.follows && pick_.one_in(2)) {
                    eye.options.space = any_space();
                    with_any_range(eye, [&](const auto& range) {
                        return world_.transfer(handle, eye.options.space, range);
                    }).value();
                } else if (!eye.follows && eye.options.radius == 0) {
                    const S stride = land_.length(0.3);
                    eye.fixed.lower[0] -= stride;
                    world_.move(handle, eye.fixed).value();
                } else if (!eye.follows) {
                    with_any_range(eye, [&](const auto& range) { return world_.move(handle, range); }).value();
                }
                break;
            case 4:
                now_.has_rule = !now_.has_rule;
                now_.has_rule ? world_.set_rule([](const auto& viewer, const auto& seen) {
                    return truth::allows(viewer.value, seen.value(), seen.position());
                })
                              : world_.clear_rule();
                break;
            case 5:
                expect(world_.follow(handle, target).has_value() == static_cast<bool>(target),
                       "a new entity to follow");
                if (target) eye.follows = target;
                break;
            case 6:
            case 7: return unpin(handle, eye);
            default:
                return pin(handle, eye, !eye.pins.empty() && pick_.one_in(2) ? pick_.any_in(eye.pins)->first : target);
        }
    }

    void pin(vc::perceiver_handle handle, perceiver& eye, vc::entity_handle target) {
        const vc::pin_mask reasons = pick_.below(4);
        const bool is_accepted =
            attempt([&] {
                return reasons == 0 ? world_.pin(handle, target) : world_.pin(handle, target, reasons);
            }).has_value();
        expect(is_accepted == (now_.entities.contains(target) && target != eye.follows), "a pin");
        if (is_accepted) eye.pins[target] |= reasons == 0 ? truth::plain_pin : reasons;
    }

    void unpin(vc::perceiver_handle handle, perceiver& eye) {
        if (eye.pins.empty()) return;
        auto& [target, held] = *pick_.any_in(eye.pins);
        const vc::pin_mask reasons = pick_.below(4);
        reasons == 0 ? world_.unpin(handle, target) : world_.unpin(handle, target, reasons);
        held &= ~(reasons == 0 ? truth::plain_pin : reasons);
    }

    // The whole

    void edit_whole() {
        switch (pick_.below(8)) {
            case 0:
                if (Crowd != 0) return;
                world_.clear();
                now_.entities.clear();
                now_.perceivers.clear();
                break;
            case 1:
            case 2:
            case 3: return change_only_memory();
            default: memory_.round_trip(world_, pick_, [] {});
        }
    }

    /// The terrain stays where it is, so each shift is soon followed by one that leads back.
    void shift_origin() {
        point origin = land_.step_from({}, 3);
        if (pick_.one_in(3)) origin[pick_.below(N)] = pick_.any_of<S>({-3000.1F, 4e7F, -9e17F});
        if (way_back_) origin = *way_back_;
        const auto shifted = [&](box bounds) {
            for (std::size_t a = 0; a < N; ++a) {
                bounds.lower[a] -= origin[a];
                bounds.upper[a] -= origin[a];
            }
            return bounds;
        };
        bool fits = true;
        for (const auto& [handle, each] : now_.entities) fits = fits && shifted(each.core).validate();
        for (const auto& [handle, eye] : now_.perceivers) fits = fits && (eye.follows || shifted(eye.fixed).validate());
        const vc::errc error = attempt([&] { return world_.shift_origin(origin); }).error();
        expect(error == (fits ? vc::errc::ok : vc::errc::out_of_range), "a shift's range");
        way_back_ = fits && !way_back_ ? std::optional(shifted({}).lower) : std::nullopt;
        if (!fits) return;
        for (const auto& [handle, each] : now_.entities) read_body(handle);
        for (auto& [handle, eye] : now_.perceivers) {
            if (eye.follows) continue;
            const box wanted = shifted(eye.fixed);
            eye.fixed = world_.anchor(handle);
            expect(eye.fixed.overlaps(wanted), "a shifted perceiver");
        }
    }

    /// By a copy, or by loading an old save over a world that has gone on, perhaps to another level. A load keeps the
    /// destination's rule.
    void roll_back() {
        if (pick_.one_in(2) && pick_.loads && now_.has_rule == saved_.has_rule) {
            bytes save;
            vc::save(saved_world_, save);
            attempt([&] { return vc::load(world_, save); }).value();
        } else {
            attempt([&] { world_ = saved_world_; });
        }
        now_ = saved_;
    }

    void change_only_memory() {
        const std::uint64_t before = observed(world_);
        pick_.one_in(3) ? attempt([&] { world_.reserve(100, 30).value(); }) : attempt([&] { world_.shrink_to_fit(); });
        expect(observed(world_) == before, "reserve and shrink_to_fit change no order");
    }

    void serve(vc::perceiver_handle handle) {
        const auto tick = [&](const vc::due_options& options) {
            std::vector<vc::entity_handle> due;
            attempt([&] { return world_.for_each_due(handle, due, options); });
            return due;
        };
        inspect_sending(now_, handle, 1 + pick_.below(4), pick_.below(3), tick);
    }

    choices& pick_;
    model_memory memory_;
    terrain<S, N> land_;
    manager world_;
    manager saved_world_;
    truth now_;
    truth saved_;
    bool has_bodies_;
    bool has_shapes_;
    bool has_spaces_;
    bool is_calm_;
    bool has_priorities_ = true;
    std::optional<point> way_back_;
};

}  // namespace models
