#pragma once

#include <set>

#include "models/through_bytes.hpp"
#include "models/tree_answers.hpp"

namespace models {

template <class S, std::size_t N>
class tree_model {
    using point = std::array<S, N>;
    using box = vc::box<point>;
    using sphere = vc::sphere<point>;
    using entity = plain_entity<S, N>;
    using tree_type = vc::spatial_tree<point, std::string>;
    using handles = std::vector<vc::entity_handle>;

public:
    explicit tree_model(choices& source)
        : pick_(source),
          memory_(source),
          land_(source),
          tree_(choose_tree_options(source, land_, memory_)),
          has_bodies_(!source.one_in(3)),
          has_layers_(!source.one_in(4)),
          has_spaces_(source.one_in(3)),
          has_shapes_(source.one_in(2)) {}

    void step() {
        const tree_answers<S, N> answers{tree_, entities_};
        const moment before{log().now(), log().capacity(), entities_};
        bool has_few_edits = false;
        switch (pick_.below(19)) {
            case 0: insert_all(); break;
            case 1: move_all(); break;
            case 2: remove_some(); break;
            case 3: pair_up(); break;
            case 4: answers.leaves({land_.inside(), land_.radius()}, any_space()); break;
            case 5: memory_.round_trip(tree_, pick_, [&] { inspect(); }); break;
            case 6: change_memory(); break;
            case 7: refuse(); break;
            case 8:
                answers.nearest_of_each(any_count(), any_limit(), {any_layers(), any_layers(), pick_.one_in(2)});
                break;
            case 9: cast_a_volley(); break;
            case 10: shift_origin(); break;
            default:
                has_few_edits = true;
                for (std::uint32_t left = 1 + pick_.below(12); left != 0; --left) {
                    edit();
                    inspect_invariants(tree_);
                }
        }
        inspect_log(before, has_few_edits);
        if (pick_.one_in(6)) through_bytes(tree_, memory_, pick_);
        inspect();
        answers.query(sphere{land_.anywhere(), land_.radius()}, any_scope());
        answers.query(land_.box(), any_scope());
        answers.query(land_.shape(), any_scope());
        const vc::tree_search_options<S> search{any_limit(), any_layers(), nullptr, any_space(), pick_.one_in(3)};
        answers.nearest(land_.anywhere(), any_count(), search, pick_.one_in(2) ? 0 : pick_.below(30));
        const point from = land_.anywhere();
        const point to = pick_.one_in(2) ? land_.inside() : land_.step_from(from, 1);
        answers.cast(std::vector{vc::swept_sphere<point>{from, to, pick_.one_in(2) ? 0 : land_.length(3)}},
                     any_scope());
        answers.cast(std::vector{vc::ray<point>{land_.inside(), land_.step_from({}, 1), land_.radius()}}, any_scope());
    }

private:
    struct moment {
        vc::detail::log_position position;
        std::size_t log_capacity;
        std::map<vc::entity_handle, entity> entities;
    };

    [[nodiscard]] const vc::detail::change_log& log() const { return vc::detail::tree_link::engine_of(tree_).log(); }

    template <class Action>
    auto attempt(const Action& action) {
        return memory_.attempt(action, [&] { inspect(); });
    }

    static bool is_same(const entity& a, const entity& b) {
        return a.core.lower == b.core.lower && a.core.upper == b.core.upper && a.radius == b.radius &&
               a.form == b.form && a.layers == b.layers && a.space == b.space && a.value == b.value &&
               a.shape == b.shape;
    }

    static entity read(const typename tree_type::entry& each) {
        if (!each.is_point() && !each.is_box() && !each.is_sphere()) {
            entity found{{}, 0, body_form::box, each.layers(), each.space(), each.value()};
            found.given_shape = each.visit_shape([](const auto& shape) { return vc::detail::primitive_of(shape); });
            found.place_shape();
            return found;
        }
        const body_form form =
            each.is_sphere() ? body_form::sphere : (each.is_box() ? body_form::box : body_form::point);
        return {each.is_box() ? each.bounds() : box{each.position(), each.position()},
                each.radius(),
                form,
                each.layers(),
                each.space(),
                each.value()};
    }

    void inspect() const {
        inspect_invariants(tree_);
        expect(tree_.size() == entities_.size() && tree_.stats().entities == entities_.size(), "the size");
        auto wanted = entities_.begin();
        for (const auto each : tree_) {
            expect(each.handle() == wanted->first && is_same(read(each), wanted->second), "each entity");
            ++wanted;
        }
    }

    /// After a few edits the log must know what has changed, unless it has grown. What it claims to know is complete.
    void inspect_log(const moment& then, bool has_few_edits) const {
        std::set<std::uint32_t> changed;
        std::set<std::uint32_t> edited;
        const bool knows_changes = log().for_each_since(then.position, [&](std::uint32_t i) { changed.insert(i); });
        const bool knows_edits = log().for_each_edited_since(then.position, [&](std::uint32_t i) { edited.insert(i); });
        if (has_few_edits && log().capacity() == then.log_capacity)
            expect(knows_changes && knows_edits, "the log knows of a few edits");
        for (const auto& [side, other] :
             {std::pair(&entities_, &then.entities), std::pair(&then.entities, &entities_)}) {
            for (const auto& [handle, known] : *side) {
                const auto twin = other->find(handle);
                const bool is_edited =
                    twin == other->end() || twin->second.layers != known.layers || twin->second.space != known.space;
                const bool is_changed = is_edited || !is_same(known, twin->second);
                expect(!knows_changes || !is_changed || changed.contains(handle.index()), "the log has each change");
                expect(!knows_edits || !is_edited || edited.contains(handle.index()), "the log has each edit");
            }
        }
    }

    vc::layer_mask any_layers() { return has_layers_ && pick_.one_in(2) ? pick_.below(8) : vc::all_layers; }
    vc::space_id any_space() { return has_spaces_ ? pick_.any_of<vc::space_id>({0, 1, 1, 77, ~0ULL}) : 0; }
    vc::tree_query_options any_scope() { return {any_layers(), nullptr, any_space(), pick_.one_in(4)}; }
    std::size_t any_count() { return pick_.any_of<std::size_t>({0, 1, 1, 2, 8, 70, 1000}); }
    S any_limit() { return pick_.one_in(2) ? vc::unlimited<S> : land_.radius(); }
    /// A point, a box, a sphere, a capsule, an oriented box or a triangle.
    using kind = vc::detail::primitive_kind;
    kind any_form() { return static_cast<kind>(has_bodies_ ? pick_.below(has_shapes_ ? 6 : 3) : 0); }

    vc::detail::primitive<S, N> any_shape(kind form, double most) {
        const point p = land_.anywhere();
        const auto near_p = [&] { return land_.step_from(p, most); };
        if (form == kind::triangle) return vc::detail::primitive_of(vc::triangle<point>{p, near_p(), near_p()});
        if (form == kind::capsule)
            return vc::detail::primitive_of(vc::capsule<point>{p, near_p(), pick_.one_in(2) ? 0 : land_.length(most)});
        point half{};
        for (S& each : half) each = land_.length(most);
        return vc::detail::primitive_of(vc::oriented_box<point>{p, half, land_.turn()});
    }

    entity any_body(kind of) {
        const double most = pick_.one_in(12) ? pick_.any_of({0.0, 12.0, 5000.0}) : 1;
        if (of > kind::sphere) {
            entity made{{}, 0, body_form::box};
            made.given_shape = any_shape(of, most);
            made.place_shape();
            return made;
        }
        const point p = land_.anywhere();
        return {of == kind::box ? land_.box(most) : box{p, p}, of == kind::sphere ? land_.length(most) : 0,
                static_cast<body_form>(of)};
    }

    entity labeled(entity body, const vc::entity_options& options) {
        body.layers = options.layers;
        body.space = options.space;
        body.value = std::to_string(++serial_);
        return body;
    }

    /// Calls `use` with the point or the shape.
    static auto with_body(const entity& body, const auto& use) {
        if (body.shape) return body.shape->template visit<point>(use);
        if (body.form == body_form::point) return use(body.core.lower);
        return body.form == body_form::box ? use(body.core) : use(sphere{body.core.lower, body.radius});
    }

    /// What `move` and `transfer` do.
    static void apply_move(entity& known, const entity& to) {
        if (to.form != body_form::point) {
            known = {to.core,     to.radius, to.form, known.layers, known.space,
                     known.value, 0,         {},      to.shape,     to.given_shape};
            return;
        }
        if (known.shape) {
            using vc::detail::converted;
            const auto start = converted<double>(known.given_shape.center());
            const auto center = vc::detail::to_vec(to.core.lower);
            if (converted<S>(start + known.offset) != center) known.offset = converted<double>(center) - start;
            return known.place_shape();
        }
        if (known.center().core.lower == to.core.lower) return;
        known.keep_size();
        for (std::size_t a = 0; a < N; ++a) {
            known.core.lower[a] = to.core.lower[a] - (*known.given_half)[a];
            known.core.upper[a] = to.core.lower[a] + (*known.given_half)[a];
        }
    }

    /// A short step, which keeps the body's form and size.
    entity step_of(const entity& known) {
        const point to = land_.step_from(known.center().core.lower, 1);
        return {{to, to}, 0, body_form::point};
    }

    void edit() {
        if (entities_.empty() || pick_.one_in(3)) {
            const vc::entity_options options{any_layers(), any_space()};
            const entity added = labeled(any_body(any_form()), options);
            const auto insert = [&](const auto& body) {
                return tree_.insert(body, added.value, {added.layers, added.space});
            };
            expect(entities_.emplace(attempt([&] { return with_body(added, insert); }).value(), added).second,
                   "a new handle");
            return;
        }
        const vc::entity_handle handle = pick_.any_in(entities_)->first;
        entity& known = entities_[handle];
        if (pick_.one_in(4)) {
            expect(tree_.remove(handle).has_value(), "a removal");
            stale_ = handle;
            entities_.erase(handle);
        } else if (pick_.one_in(8)) {
            const vc::layer_mask layers = any_layers();
            attempt([&] { return tree_.set_layers(handle, layers); }).value();
            known.layers = layers;
        } else {
            const entity to = pick_.one_in(2) ? any_body(any_form()) : step_of(known);
            const bool is_transfer = pick_.one_in(4);
            const vc::space_id space = is_transfer ? any_space() : known.space;
            const auto move = [&](const auto& body) {
                return is_transfer ? tree_.transfer(handle, space, body) : tree_.move(handle, body);
            };
            attempt([&] { return with_body(to, move); }).value();
            apply_move(known, to);
            known.space = space;
        }
    }

    /// The terrain stays where it is, so each shift is mostly followed by one that leads back.
    void shift_origin() {
        point origin = land_.step_from({}, 3);
        if (pick_.one_in(3)) origin[pick_.below(N)] = pick_.any_of<S>({-3000.1F, 4e7F, -1e12F, 9e17F, -9e17F});
        if (way_back_ && !pick_.one_in(4)) origin = *std::exchange(way_back_, std::nullopt);
        const auto shifted = [&](point p) {
            for (std::size_t a = 0; a < N; ++a) p[a] -= origin[a];
            return p;
        };
        const auto shifted_shape = [&](entity known) {
            known.offset = known.offset - vc::detail::converted<double>(vc::detail::to_vec(origin));
            known.place_shape();
            return known;
        };
        const bool fits = std::all_of(entities_.begin(), entities_.end(), [&](const auto& each) {
            if (each.second.shape) return shifted_shape(each.second).shape->validate() == vc::errc::ok;
            return box{shifted(each.second.core.lower), shifted(each.second.core.upper)}.validate().has_value();
        });
        expect(tree_.shift_origin(origin).error() == (fits ? vc::errc::ok : vc::errc::out_of_range), "a shift's range");
        if (!fits) return;
        way_back_ = shifted({});
        for (auto& [handle, known] : entities_) {
            if (known.shape) {
                known = shifted_shape(known);
                continue;
            }
            known.keep_size();
            const box wanted{shifted(known.core.lower), shifted(known.core.upper)};
            const box found = known.form == body_form::box ? tree_.bounds(handle) : wanted;
            for (std::size_t a = 0; a < N; ++a) {
                const S error = std::abs((found.upper[a] - found.lower[a]) / 2 - (*known.given_half)[a]);
                const S rounding = std::max(-found.lower[a], found.upper[a]) * std::numeric_limits<S>::epsilon();
                const S moved = std::abs((found.lower[a] - wanted.lower[a]) + (found.upper[a] - wanted.upper[a]));
                expect(error <= rounding && moved <= 2 * rounding, "a shift keeps a box's size and center");
            }
            known.core = found;
        }
    }

    /// What is observed includes the saved layout, and so all that decides a later order.
    void change_memory() {
        const std::uint64_t before = observed(tree_);
        const bool shrinks = pick_.one_in(2);
        attempt([&] { shrinks ? tree_.shrink_to_fit() : tree_.reserve(300).value(); });
        expect(observed(tree_) == before, "shrink_to_fit and reserve change no order");
    }

    void refuse() {
        const auto [bad, error] = land_.bad();
        expect(tree_.insert(bad, "").error() == error && tree_.insert(box{bad, bad}, "").error() == error &&
                   tree_.insert(sphere{bad, 1}, "", {.space = 5}).error() == error,
               "a bad position");
        const point good = land_.inside();
        expect(tree_.insert(vc::triangle<point>{good, good, bad}, "").error() == error &&
                   tree_.insert(vc::capsule<point>{good, bad, 1}, "").error() == error &&
                   tree_.insert(vc::oriented_box<point>{bad, {}}, "").error() == error &&
                   tree_.insert(vc::capsule<point>{good, good, -1}, "").error() == vc::errc::invalid_shape,
               "a bad shape");
        expect(tree_.insert(sphere{land_.inside(), -1}, "").error() == vc::errc::negative_distance, "a bad radius");
        expect(tree_.move(stale_, land_.inside()).error() == vc::errc::stale_handle && !tree_.remove(stale_) &&
                   !tree_.transfer(stale_, 5, land_.inside()),
               "a stale handle");
        if (entities_.empty()) return;
        const vc::entity_handle live = entities_.begin()->first;
        expect(tree_.move(live, bad).error() == error && tree_.transfer(live, 5, bad).error() == error &&
                   tree_.move(live, vc::triangle<point>{bad, good, good}).error() == error,
               "a bad move");
    }

    /// Calls `use` with a projection from entities of one form to their points or shapes.
    static vc::batch_report with_projection(kind form, const auto& use) {
        using vc::detail::shape_from;
        switch (form) {
            case kind::point: return use([](const entity& each) { return each.core.lower; });
            case kind::box: return use(&entity::core);
            case kind::sphere: return use([](const entity& each) { return sphere{each.core.lower, each.radius}; });
            case kind::capsule:
                return use([](const entity& each) { return shape_from<vc::capsule<point>>(*each.shape); });
            case kind::triangle:
                return use([](const entity& each) { return shape_from<vc::triangle<point>>(*each.shape); });
            default: return use([](const entity& each) { return shape_from<vc::oriented_box<point>>(*each.shape); });
        }
    }

    void insert_all() {
        const kind form = any_form();
        const vc::entity_options options{any_layers(), any_space()};
        std::vector<entity> input;
        for (std::uint32_t left = pick_.below(entities_.size() < 200 ? 200 : 5); left != 0; --left)
            input.push_back(labeled(any_body(form), options));
        if (!input.empty()) input[0].core.lower = land_.bad().first;
        if (!input.empty() && input[0].shape) input[0].shape->parts[0] = vc::detail::to_vec(input[0].core.lower);
        handles added;
        const auto insert = [&](auto place_of) {
            return tree_.insert_all(input, place_of, &entity::value, added, options);
        };
        const vc::batch_report report = attempt([&] { return with_projection(form, insert); });
        expect(
            added.size() == input.size() && report.skipped == (input.empty() ? 0 : 1) && (input.empty() || !added[0]),
            "the report");
        for (std::size_t i = 1; i < input.size(); ++i) entities_.emplace(added[i], input[i]);
    }

    void move_all() {
        const kind form = pick_.one_in(2) ? kind::point : any_form();
        const std::uint32_t every = pick_.any_of({1U, 1U, 9U});
        handles movers{stale_};
        std::vector<entity> places{any_body(form)};
        for (auto& [handle, known] : entities_) {
            if (!pick_.one_in(every)) continue;
            movers.push_back(handle);
            places.push_back(form == kind::point ? step_of(known) : any_body(form));
            apply_move(known, places.back());
        }
        const vc::batch_report report = with_projection(form, [&](auto place_of) {
            return pick_.one_in(2) ? tree_.move_all(movers, places, place_of)
                                   : tree_.move_all(movers, places, place_of, support::backward_executor{});
        });
        expect(report.accepted + 1 == movers.size() && report.error == vc::errc::stale_handle, "the report");
    }

    void remove_some() {
        const auto is_doomed = [every = 1 + pick_.below(3)](vc::entity_handle handle) {
            return handle.index() % every == 0;
        };
        if (pick_.one_in(5)) {
            tree_.clear();
            entities_.clear();
        }
        expect(tree_.remove_if(is_doomed) ==
                   std::erase_if(entities_, [&](const auto& each) { return is_doomed(each.first); }),
               "remove_if");
    }

    /// Short paths that start close together, so that they share a search.
    void cast_a_volley() {
        const point muzzle = land_.anywhere();
        std::vector<vc::swept_sphere<point>> shells;
        std::vector<vc::ray<point>> bullets;
        for (int i = 0; i < 6; ++i) {
            const point from = land_.step_from(muzzle, 0.5);
            shells.push_back({from, land_.step_from(from, 1), pick_.one_in(2) ? 0 : land_.length(0.5)});
            bullets.push_back({from, land_.step_from({}, 1), land_.length(1.5)});
        }
        shells[0].to = land_.bad().first;
        const tree_answers<S, N> answers{tree_, entities_};
        if (pick_.one_in(3)) {
            std::vector<vc::swept<vc::capsule<point>>> walkers;
            walkers.reserve(bullets.size());
            for (const vc::ray<point>& each : bullets)
                walkers.push_back({{each.origin, land_.step_from(each.origin, 1), land_.length(1)}, each.direction});
            answers.cast(walkers, any_scope());
            return answers.cast(std::vector{vc::swept{land_.box(2), land_.step_from({}, 20)}}, any_scope());
        }
        pick_.one_in(2) ? answers.cast(shells, any_scope()) : answers.cast(bullets, any_scope());
    }

    void pair_up() {
        const tree_type copy = tree_;
        const std::optional<S> radius = pick_.one_in(2) ? std::optional(land_.length(2)) : std::nullopt;
        const vc::layer_mask first = any_layers();
        const vc::layer_pair layers{first, pick_.one_in(3) ? first : any_layers()};
        tree_answers<S, N>{tree_, entities_}.pair_up(pick_.one_in(3) ? copy : tree_, radius, layers);
    }

    choices& pick_;
    model_memory memory_;
    terrain<S, N> land_;
    tree_type tree_;
    bool has_bodies_;
    bool has_layers_;
    bool has_spaces_;
    bool has_shapes_;
    std::map<vc::entity_handle, entity> entities_;
    vc::entity_handle stale_;
    std::optional<point> way_back_;
    int serial_ = 0;
};

}  // namespace models
