// The built-in shapes, as what defines them. Their indexes and bounds are worked out anew.
#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/geometry/shapes/any_shape.hpp>
#include <vicinity/snapshot/values.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

// Kinds

/// The byte that says which built-in shape follows. Zero for any other type.
template <class Shape>
inline constexpr std::uint8_t built_in_tag = std::same_as<Shape, universe> ? 1 : 0;
template <class Point>
inline constexpr std::uint8_t built_in_tag<box<Point>> = 2;
template <class Point>
inline constexpr std::uint8_t built_in_tag<sphere<Point>> = 3;
template <class Point>
inline constexpr std::uint8_t built_in_tag<oriented_box<Point>> = 4;
template <class Point>
inline constexpr std::uint8_t built_in_tag<ellipsoid<Point>> = 5;
template <class Point>
inline constexpr std::uint8_t built_in_tag<capsule<Point>> = 6;
template <class Point>
inline constexpr std::uint8_t built_in_tag<convex<Point>> = 7;
template <class Point>
inline constexpr std::uint8_t built_in_tag<polygon<Point>> = 8;
template <class Point, class Footprint>
inline constexpr std::uint8_t built_in_tag<prism<Point, Footprint>> =
    std::same_as<Footprint, any_footprint<scalar_of<Point>>> ? 9 : 0;
template <class Point>
inline constexpr std::uint8_t built_in_tag<triangle<Point>> = 10;
template <class Point>
inline constexpr std::uint8_t built_in_tag<cone<Point>> = 11;

/// The user's shapes are numbered from 128, in the order of their list. So more may be added at its end, and a later
/// release may add built-in ones.
template <class Shape, class... All>
inline constexpr std::uint8_t tag_among = [] {
    int own = 128;
    static_cast<void>(((std::same_as<Shape, All> || (own += built_in_tag<All> == 0 ? 1 : 0, false)) || ...));
    return built_in_tag<Shape> != 0 ? built_in_tag<Shape> : static_cast<std::uint8_t>(own);
}();

/// A shape after its tag. One kind is written as a variant would write it, so either can load what the other saved.
template <class Shape>
struct tagged_shape {
    static void write(byte_writer& out, const Shape& shape) {
        out.u8(tag_among<Shape, Shape>);
        write_value(out, shape);
    }
    static Shape read(byte_reader& in) {
        in.require(in.u8() == tag_among<Shape, Shape>);
        return read_value<Shape>(in);
    }
};

template <class Point, class... Shapes>
struct tagged_shape<shape_variant<Point, Shapes...>> {
    using variant = shape_variant<Point, Shapes...>;

    static void write(byte_writer& out, const variant& shape) {
        shape.visit([&]<class Held>(const Held& held) {
            out.u8(tag_among<Held, Shapes...>);
            write_value(out, held);
        });
    }
    static variant read(byte_reader& in) { return read_among<Shapes...>(in, in.u8()); }

private:
    template <class First, class... Rest>
    static variant read_among(byte_reader& in, std::uint8_t tag) {
        if constexpr (sizeof...(Rest) != 0) {
            if (tag != tag_among<First, Shapes...>) return read_among<Rest...>(in, tag);
        }
        in.require(tag == tag_among<First, Shapes...>);
        return read_value<First>(in);
    }
};

// Shapes of a fixed size

template <point Point>
void write_fields(byte_writer& out, const Point& field) {
    out.position(to_vec(field));
}
template <point Point>
void write_fields(byte_writer& out, const rotation<Point>& turn) {
    for (const auto& each : turn.axes) write_fields(out, each);
}
template <point Point>
void read_fields(byte_reader& in, Point& field) {
    field = in.user_point<Point>();
}
template <point Point>
void read_fields(byte_reader& in, rotation<Point>& turn) {
    for (auto& each : turn.axes) read_fields(in, each);
}
void write_fields(byte_writer& out, scalar auto field) {
    out.real(field);
}
template <scalar S>
void read_fields(byte_reader& in, S& field) {
    field = in.real<S>();
}

/// The traits of a shape that is these members.
template <class Shape, auto... Members>
struct shape_of_members {
    static void write([[maybe_unused]] snapshot_writer& out, [[maybe_unused]] const Shape& shape) {
        (write_fields(snapshot_access::bytes_of(out), shape.*Members), ...);
    }
    static Shape read([[maybe_unused]] snapshot_reader& in) {
        Shape shape{};
        (read_fields(snapshot_access::bytes_of(in), shape.*Members), ...);
        return shape;
    }
};

template <>
struct built_in_snapshot_traits<universe> : shape_of_members<universe> {};
template <class P>
struct built_in_snapshot_traits<box<P>> : shape_of_members<box<P>, &box<P>::lower, &box<P>::upper> {};
template <class P>
struct built_in_snapshot_traits<sphere<P>> : shape_of_members<sphere<P>, &sphere<P>::center, &sphere<P>::radius> {};
template <class P>
struct built_in_snapshot_traits<oriented_box<P>>
    : shape_of_members<oriented_box<P>, &oriented_box<P>::center, &oriented_box<P>::half_size, &oriented_box<P>::turn> {
};
template <class P>
struct built_in_snapshot_traits<ellipsoid<P>>
    : shape_of_members<ellipsoid<P>, &ellipsoid<P>::center, &ellipsoid<P>::radii, &ellipsoid<P>::turn> {};
template <class P>
struct built_in_snapshot_traits<capsule<P>>
    : shape_of_members<capsule<P>, &capsule<P>::from, &capsule<P>::to, &capsule<P>::radius> {};
template <class P>
struct built_in_snapshot_traits<triangle<P>>
    : shape_of_members<triangle<P>, &triangle<P>::a, &triangle<P>::b, &triangle<P>::c> {};
template <class P>
struct built_in_snapshot_traits<cone<P>>
    : shape_of_members<cone<P>, &cone<P>::apex, &cone<P>::direction, &cone<P>::half_angle, &cone<P>::range> {};

// The others

template <class Point>
struct built_in_snapshot_traits<convex<Point>> {
    static constexpr std::size_t dimensions = dimensions_of<Point>;
    using wide_point = std::array<double, dimensions>;

    static void write(snapshot_writer& writer, const convex<Point>& shape) {
        byte_writer& out = snapshot_access::bytes_of(writer);
        const auto sides = snapshot_access::solid_of(shape).sides();
        out.u32(narrow(sides.size()));
        for (const auto& each : sides) {
            out.position(each.given.normal);
            out.real(each.given.offset);
        }
    }

    static convex<Point> read(snapshot_reader& reader) {
        byte_reader& in = snapshot_access::bytes_of(reader);
        local_buffer<plane<wide_point>, 16> planes(in.resource());
        for (std::uint32_t left = in.count((dimensions + 1) * sizeof(double)); left != 0; --left) {
            planes.push_back({in.user_point<wide_point>(), in.real<double>()});
        }
        return convex<Point>(std::span<const plane<wide_point>>(planes.begin(), planes.end()), in.resource());
    }
};

/// A translation may have rounded two vertices to one, or changed the order into which the rings would be sorted. So
/// the rings are taken as they are, and not through the constructor, which would tidy them.
template <class Point>
struct built_in_snapshot_traits<polygon<Point>> {
    using scalar_type = scalar_of<Point>;

    static void write(snapshot_writer& writer, const polygon<Point>& shape) {
        byte_writer& out = snapshot_access::bytes_of(writer);
        const edge_index<scalar_type>& edges = snapshot_access::edges_of(shape);
        const auto& chains = snapshot_access::chains_of(edges);
        out.u8(static_cast<std::uint8_t>(edges.rule()));
        for (std::size_t i = 0; i < chains.size(); ++i) {
            if (i + 1 != chains.size() && chains[i + 1].ring_start == chains[i].ring_start) continue;
            out.u32(chains[i].last - chains[i].ring_start);
            for (std::uint32_t each = chains[i].ring_start; each != chains[i].last; ++each) out.position(edges[each]);
        }
        out.u32(0);
    }

    static polygon<Point> read(snapshot_reader& reader) {
        byte_reader& in = snapshot_access::bytes_of(reader);
        polygon<Point> shape(std::span<const Point>{}, in.choice(fill_rule::nonzero), in.resource());
        edge_index<scalar_type>& edges = snapshot_access::edges_of(shape);
        auto& vertices = snapshot_access::vertices_of(edges);
        while (const std::uint32_t count = in.count(2 * sizeof(scalar_type))) {
            const std::size_t first = vertices.size();
            if (!in.require(first + count <= 2 * count_limit)) break;
            vertices.reserve_more(count + std::size_t{1});
            for (std::uint32_t i = 0; i < count; ++i) vertices.push_back(in.position<scalar_type, 2>());
            vertices.push_back(vertices[first]);
            if (edges.close_ring() >= 3) snapshot_access::error_of(shape) = errc::ok;
        }
        if (!vertices.empty()) snapshot_access::index_in_order(edges);
        return shape;
    }
};

template <class Point, class Footprint>
struct built_in_snapshot_traits<prism<Point, Footprint>> {
    using scalar_type = scalar_of<Point>;

    static void write(snapshot_writer& out, const prism<Point, Footprint>& shape) {
        out.write(shape.up(), shape.bottom(), shape.top());
        tagged_shape<Footprint>::write(snapshot_access::bytes_of(out), shape.footprint());
    }

    static prism<Point, Footprint> read(snapshot_reader& reader) {
        byte_reader& in = snapshot_access::bytes_of(reader);
        const prism_options<scalar_type> options{in.choice(axis::z), in.real<scalar_type>(), in.real<scalar_type>()};
        return prism<Point, Footprint>(tagged_shape<Footprint>::read(in), options);
    }
};

template <class Point, class... Shapes>
struct built_in_snapshot_traits<shape_variant<Point, Shapes...>> {
    using variant = shape_variant<Point, Shapes...>;
    static void write(snapshot_writer& out, const variant& shape) {
        tagged_shape<variant>::write(snapshot_access::bytes_of(out), shape);
    }
    static variant read(snapshot_reader& in) { return tagged_shape<variant>::read(snapshot_access::bytes_of(in)); }
};

}  // namespace vicinity::detail::inline VICINITY_ISA
