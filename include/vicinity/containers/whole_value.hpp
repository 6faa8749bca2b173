// Copy and move for a structure made of many buffers: all or nothing, and in the memory that it already has.
#pragma once

#include <vicinity/containers/scratch.hpp>
#include <vicinity/core/flow.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

struct ignore_parts {
    template <class... Members>
    void operator()(Members... /*members*/) const noexcept {}
};

/// A type lists the members that allocate in `static void parts(auto list)`. This walks two objects' lists in step,
/// down to the buffers. Were it not inlined, its thousands of long names would overflow an object file of MinGW's.
template <class To, class From, class Visit>
VICINITY_INLINE void for_each_buffer(To& to, From& from, const Visit& visit) {
    if constexpr (requires { To::parts(ignore_parts{}); }) {
        To::parts([&](auto... members)
                      VICINITY_INLINE_LAMBDA { (for_each_buffer(to.*members, from.*members, visit), ...); });
    } else {
        visit(to, from);
    }
}

template <class T>
std::size_t allocated_bytes(const T& object) {
    std::size_t total = 0;
    for_each_buffer(object, object, [&](const auto& part, const auto& /*same*/) { total += part.bytes(); });
    return total;
}

template <class T>
void shrink_buffers(T& object) {
    for_each_buffer(object, object, [](auto& part, auto& /*same*/) { part.shrink_to_fit(); });
}

/// Wraps a structure's state. Assignment first makes room in every buffer, which may throw but shows nothing, and
/// then copies, which cannot. What is moved from starts over with its own options.
template <class State>
class whole_value : public State {
    static constexpr bool starts_without_throwing =
        std::is_nothrow_constructible_v<State, decltype(std::declval<const State&>().options)>;

public:
    using State::State;

    whole_value(const whole_value&) = default;
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): a new region tree allocates its root.
    whole_value(whole_value&& other) noexcept(starts_without_throwing) : State(take(other)) {}
    ~whole_value() = default;

    whole_value& operator=(const whole_value& other)
        requires std::copy_constructible<State>
    {
        if (this == &other) return *this;
        for_each_buffer(state(), static_cast<const State&>(other), [](auto& to, auto& from) { to.prepare_for(from); });
        become(static_cast<const State&>(other));
        return *this;
    }

    // NOLINTNEXTLINE(performance-noexcept-move-constructor): between two resources a move allocates.
    whole_value& operator=(whole_value&& other) {
        if (this == &other) return *this;
        if (this->options.memory != other.options.memory) {
            for_each_buffer(state(), other.state(), [](auto& to, auto& from) {
                if constexpr (requires { to.prepare_to_take(from); }) {
                    to.prepare_to_take(from);
                } else {
                    to.prepare_for(from);
                }
            });
        }
        State fresh(other.options);
        become(std::move(other.state()));
        other.become(std::move(fresh));
        return *this;
    }

    /// A move from one with the same resource that is only to be destroyed. It need not start over, so nothing throws.
    void take_over(whole_value& other) { become(std::move(other.state())); }

    change_counter changes;

private:
    State& state() noexcept { return *this; }

    static State take(whole_value& other) {
        State fresh(other.options);
        State taken(std::move(other.state()));
        other.become(std::move(fresh));
        return taken;
    }

    template <class Source>
    void become(Source&& source) {
        memory* const own = this->options.memory;
        state() = std::forward<Source>(source);
        this->options.memory = own;
        changes.note();
    }
};

/// A structure's options with the resource filled in. Bad options are misuse in every build.
template <class Options>
Options accepted(Options options) {
    if constexpr (requires { options.validate(); }) options.validate().value();
    options.memory = or_default(options.memory);
    return options;
}

}  // namespace vicinity::detail::inline VICINITY_ISA
