// Visitors, and containers that stand in for them.
#pragma once

#include <vicinity/core/failure.hpp>
#include <vicinity/core/ranges.hpp>

namespace vicinity {

/// What a visitor may return to go on or to end a query. A query returns `stop` if its visitor did.
enum class flow : std::uint8_t { proceed, stop };

namespace detail::inline VICINITY_ISA {

template <class Container>
struct stored_type {};

template <class Container>
    requires requires { typename Container::value_type; }
struct stored_type<Container> {
    using type = typename Container::value_type;
};

template <has_pointer_and_count Container>
    requires(!requires { typename Container::value_type; })
struct stored_type<Container> {
    using type = std::remove_cvref_t<decltype(*pointer_in(std::declval<Container&>()))>;
};

template <class Container>
using stored_in = typename stored_type<std::remove_reference_t<Container>>::type;

template <class Container>
concept has_clear_and_push_back = requires(Container& container, stored_in<Container> value) {
    container.clear();
    container.push_back(std::move(value));
};

template <class Container>
concept has_reset_and_add = requires(Container& container, stored_in<Container> value) {
    container.Reset();
    container.Add(std::move(value));
};

template <class Container>
concept growable = has_clear_and_push_back<Container> || has_reset_and_add<Container>;

/// So that a bulk insert need not allocate once its entities are in, and lose their handles if that fails.
template <class Sink>
void reserve_in([[maybe_unused]] Sink& sink, [[maybe_unused]] std::size_t count) {
    if constexpr (requires { sink.Reserve(sink.Num()); }) {
        sink.Reserve(static_cast<decltype(sink.Num())>(count));
    } else if constexpr (requires { sink.reserve(sink.size()); }) {
        sink.reserve(static_cast<decltype(sink.size())>(count));
    } else if constexpr (requires { sink.reserve(count); }) {
        sink.reserve(count);
    }
}

template <class Element, class First, class... Rest>
concept takes_all = sizeof...(Rest) > 0 && requires(First first, Rest... rest) { Element{first, rest...}; };

template <class T>
concept void_or_flow = std::is_void_v<T> || std::convertible_to<T, flow>;

}  // namespace detail::inline VICINITY_ISA

/// A callable that returns `void` or `flow`.
template <class Visitor, class... Arguments>
concept visitor = std::invocable<Visitor&, const Arguments&...> &&
                  detail::void_or_flow<std::invoke_result_t<Visitor&, const Arguments&...>>;

/// Where a query's hits go: a visitor, or a container such as `std::vector`, which is cleared and then filled. An
/// element is made of all the visitor's arguments if it can be (a `std::pair`), and otherwise of the first. A
/// container needs `clear` and `push_back`, or `Reset` and `Add`.
template <class Sink, class First, class... Rest>
concept sink = (detail::growable<std::remove_reference_t<Sink>> && std::is_lvalue_reference_v<Sink> &&
                (detail::takes_all<detail::stored_in<Sink>, First, Rest...> ||
                 std::convertible_to<First, detail::stored_in<Sink>>)) ||
               visitor<Sink, First, Rest...>;

/// The same for pairs, of which a container must take both halves.
template <class Sink, class First, class Second>
concept pair_sink = visitor<Sink, First, Second> ||
                    (sink<Sink, First, Second> && detail::takes_all<detail::stored_in<Sink>, First, Second>);

namespace detail::inline VICINITY_ISA {

/// Calls a visitor, and says whether to go on.
template <class Visitor, class... Arguments>
VICINITY_INLINE bool proceeds(Visitor& visit, const Arguments&... arguments) {
    if constexpr (std::is_void_v<decltype(visit(arguments...))>) {
        visit(arguments...);
        return true;
    } else {
        return visit(arguments...) == flow::proceed;
    }
}

VICINITY_INLINE constexpr flow flow_of(bool proceed) noexcept {
    return proceed ? flow::proceed : flow::stop;
}

/// Counts a structure's changes, so that a query can tell that its visitor made one. The query only reads it.
struct change_counter {
    std::uint32_t count = 0;

    VICINITY_INLINE void note() noexcept {
        if constexpr (VICINITY_CHECKS) ++count;
    }
};

/// The sink of a bulk insert whose caller wants none of the new handles.
struct ignore_handles {
    template <class Handle>
    void operator()(Handle /*added*/) const noexcept {}
};

/// The filter that a search has when it is given none.
struct accept_all {
    template <class... Arguments>
    VICINITY_INLINE constexpr bool operator()(const Arguments&... /*anything*/) const noexcept {
        return true;
    }
};

/// Fails if a structure changes while the user's callbacks run. A pass over two structures watches both.
class change_watch {
public:
    VICINITY_INLINE explicit change_watch(const change_counter& only) noexcept : change_watch(only, only) {}
    change_watch(const change_counter& first, const change_counter& second) noexcept
        : first_(&first), second_(&second), expected_(first.count + second.count) {}

    VICINITY_INLINE void require_unchanged() const {
        debug_insist(first_->count + second_->count == expected_,
                     "A structure was changed inside its own visitor. Collect the hits first, or use remove_if.");
    }

    /// A filter or an exact test, held to the same rule as a visitor.
    template <class Callback>
    [[nodiscard]] auto guarded(Callback& callback) const {
        if constexpr (std::same_as<std::remove_const_t<Callback>, accept_all>) {
            return callback;
        } else {
            return [this, &callback](const auto&... arguments) {
                const auto answer = callback(arguments...);
                require_unchanged();
                return answer;
            };
        }
    }

private:
    const change_counter* first_;
    const change_counter* second_;
    std::uint32_t expected_;
};

/// A container of `std::uint16_t` will do for a small crowd. An index beyond it must not wrap around to another.
template <class Stored, class Given>
VICINITY_INLINE void require_room([[maybe_unused]] const Given& index) {
    if constexpr (std::is_integral_v<Given> && std::is_integral_v<Stored> && sizeof(Stored) < sizeof(std::uint32_t)) {
        insist(static_cast<Given>(static_cast<Stored>(index)) == index,
               "An index is too large for the container's elements.");
    }
}

/// The user's sink as the inner layers see it: a callable that returns whether to go on.
template <class Sink>
class outlet : public change_watch {
public:
    template <class... Counters>
    VICINITY_INLINE explicit outlet(Sink& sink, const Counters&... watched) : change_watch(watched...), sink_(&sink) {
        if constexpr (has_clear_and_push_back<Sink>) {
            sink.clear();
        } else if constexpr (has_reset_and_add<Sink>) {
            sink.Reset();
        }
    }

    template <class First, class... Rest>
    VICINITY_INLINE bool operator()(const First& first, const Rest&... rest) const {
        if constexpr (!growable<Sink>) {
            const bool proceed = proceeds(*sink_, first, rest...);
            require_unchanged();
            return proceed;
        } else if constexpr (takes_all<stored_in<Sink>, First, Rest...>) {
            if constexpr (requires { typename stored_in<Sink>::second_type; }) {
                require_room<typename stored_in<Sink>::first_type>(first);
                (require_room<typename stored_in<Sink>::second_type>(rest), ...);
            }
            return append(stored_in<Sink>{first, rest...});
        } else if constexpr (std::is_arithmetic_v<stored_in<Sink>>) {
            require_room<stored_in<Sink>>(first);
            return append(static_cast<stored_in<Sink>>(first));  // Engines keep indices in signed integers.
        } else {
            return append(first);
        }
    }

private:
    template <class Element>
    VICINITY_INLINE bool append(Element&& element) const {
        if constexpr (has_clear_and_push_back<Sink>) {
            sink_->push_back(static_cast<Element&&>(element));
        } else {
            sink_->Add(static_cast<Element&&>(element));
        }
        return true;
    }

    Sink* sink_;
};

}  // namespace detail::inline VICINITY_ISA
}  // namespace vicinity
