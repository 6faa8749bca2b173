// What the interest manager takes and gives.
#pragma once

#include <vicinity/core/events.hpp>
#include <vicinity/tree/types.hpp>

namespace vicinity {

/// How a perceiver's range decides what it sees.
enum class interest_mode : std::uint8_t {
    exact,   ///< Nothing beyond the range is revealed.
    chunks,  ///< All of every leaf that the range touches is. The overflow list goes by distance.
};

/// A cap or a budget that limits nothing.
inline constexpr std::size_t no_limit = ~std::size_t{0};

/// The type of `unchanged`.
struct unchanged_t {};

/// In place of an option's new value: it stays as it is.
inline constexpr unchanged_t unchanged{};

/// A new value for an option, or `unchanged`. Unlike a `std::optional`, it takes `{}` and `std::nullopt` as values.
template <class T>
class option_patch {
public:
    /// Zero, as `{}` is for a `T`.
    VICINITY_INLINE constexpr option_patch() noexcept = default;

    /// No new value.
    VICINITY_INLINE constexpr option_patch(unchanged_t /*tag*/) noexcept : is_given_(false) {}

    /// Whatever converts to a `T`.
    template <std::convertible_to<T> Given>
    VICINITY_INLINE constexpr option_patch(const Given& value) : value_(static_cast<T>(value)) {}

    /// Gives `option` the new value, if there is one.
    VICINITY_INLINE constexpr void apply_to(T& option) const noexcept {
        if (is_given_) option = value_;
    }

private:
    T value_{};
    bool is_given_ = true;
};

/// What `set_options` takes: the members of `perceiver_options`, of which those that are left out stay as they are.
template <scalar Scalar>
struct perceiver_patch {
    option_patch<Scalar> radius = unchanged;                      ///< A fixed perceiver keeps that of its range.
    option_patch<Scalar> margin = unchanged;                      ///< How far beyond the radius an entity leaves.
    option_patch<std::uint64_t> tag = unchanged;                  ///< It has no effect, since a tag is for life.
    option_patch<layer_mask> layers = unchanged;                  ///< Those that it sees.
    option_patch<interest_mode> mode = unchanged;                 ///< By distance, or by whole chunks.
    option_patch<std::size_t> cap = unchanged;                    ///< `no_limit` lifts it.
    option_patch<std::size_t> budget = unchanged;                 ///< `no_limit` lifts it.
    option_patch<bool> chunk_events = unchanged;                  ///< Whether to report chunks.
    option_patch<std::optional<Scalar>> load_radius = unchanged;  ///< With `std::nullopt` it is the radius again.
    option_patch<bool> wakes = unchanged;                         ///< Whether what it sees is awake.
    option_patch<bool> budget_by_priority = unchanged;            ///< Whether the budget admits by priority first.
    option_patch<space_id> space = unchanged;                     ///< It has no effect: `transfer` changes the space.
};

/// What a perceiver sees, and what it is told.
///
/// Under a cap, a tie goes to the entity in view, and then to the lower index. With a budget too, an outranked entity
/// stays until a newcomer takes its place, and the lowest in rank goes first. No other leave waits: what is removed,
/// hidden, out of range or beyond a lowered cap leaves at once.
template <scalar Scalar>
struct perceiver_options {
    Scalar radius = 100;    ///< An entity enters at this distance.
    Scalar margin = 0;      ///< It leaves beyond `radius + margin`. Under a cap, a newcomer must be this much nearer.
    std::uint64_t tag = 0;  ///< Yours, such as a connection's id. Every event carries it.
    layer_mask layers = all_layers;
    interest_mode mode = interest_mode::exact;  ///< By distance, or by whole chunks.
    std::size_t cap = no_limit;     ///< The most entities in view, pinned ones aside: by priority, then the nearest.
    std::size_t budget = no_limit;  ///< The most enters in one update, pinned ones aside. The rest follow.
    bool chunk_events = false;      ///< Whether to report chunks as they come and go.
    std::optional<Scalar> load_radius = std::nullopt;  ///< For chunks, if it is not `radius`.
    bool wakes = false;                                ///< Whether what it sees is awake.
    bool budget_by_priority = false;  ///< The budget admits the highest priority first, and only then the nearest.
    space_id space = 0;  ///< Where a fixed perceiver is. One that follows an entity is in that entity's space.

    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return detail::first_error({detail::validate_distance(radius), detail::validate_distance(margin),
                                    load_radius ? detail::validate_distance(*load_radius) : errc::ok});
    }

    /// For `set_options`, which then replaces them all.
    VICINITY_INLINE operator perceiver_patch<Scalar>() const noexcept {
        return {radius, margin, tag, layers, mode, cap, budget, chunk_events, load_radius, wakes, budget_by_priority,
                space};
    }
};

/// Who sees an entity, and from how far.
template <scalar Scalar>
struct interest_entity_options {
    layer_mask layers = all_layers;
    Scalar reach = 0;  ///< It is seen from this far, even by a perceiver with a smaller radius.
    int priority = 0;  ///< Under a cap, higher ones are kept first. Under a limit, they are sent sooner.
    space_id space = 0;
};

/// Up to 32 reasons of your own for a pin, a bit each.
using pin_mask = std::uint32_t;

/// How often `for_each_due` lists an entity.
///
/// A period is rounded down. Entities that enter together with one period are spread evenly over its ticks, and each
/// keeps its phase, so a crowd that comes near and recedes spreads out again. One that has entered since the last call
/// counts as just sent. Under a limit, a priority of 3 multiplies a wait by four, and one of -3 divides it by four.
/// Ties go by index.
struct due_options {
    std::uint32_t longest_period = 1;  ///< In ticks, for an entity at the radius or beyond. Zero counts as one.
    std::size_t limit = no_limit;      ///< The most entities in one tick. The rest stay due.
};

/// An entity entered or left a perceiver's view.
template <class Value>
struct interest_event {
    transition kind;
    vicinity::cause cause;
    perceiver_handle perceiver;
    std::uint64_t tag;
    entity_handle entity;
    Value value;
};

/// An enter is an entity that wakes, and a leave is one that falls asleep or is removed while awake.
template <class Value>
struct wake_event {
    transition kind;
    vicinity::cause cause;
    entity_handle entity;
    Value value;
};

/// A chunk came within a perceiver's load radius, or went out of it.
template <point Point>
struct chunk_event {
    transition kind;
    vicinity::cause cause;
    perceiver_handle perceiver;
    std::uint64_t tag;
    vicinity::chunk<Point> chunk;  ///< The one to load or unload.
};

/// A perceiver, as rules and look-ups are told of it. It converts to its handle.
template <class Value>
struct perceiver_info {
    perceiver_handle perceiver;
    std::uint64_t tag = 0;
    entity_handle entity;          ///< The one that it follows; null if it is fixed.
    const Value* value = nullptr;  ///< That entity's.

    operator perceiver_handle() const noexcept { return perceiver; }
};

/// Why a perceiver sees an entity, or why not.
enum class visibility : std::uint8_t {
    in_range,      ///< Seen.
    pinned,        ///< Seen, wherever it is.
    own_entity,    ///< The perceiver follows it.
    masked,        ///< It is on none of the perceiver's layers.
    out_of_range,  ///< Beyond the radius and its own reach, or in another space.
    ruled_out,     ///< The rule said no.
    capped,        ///< The view is full of entities that rank higher.
    over_budget,   ///< It is waiting its turn to enter.
    pending,       ///< Something has changed since the last update, and the next will decide.
};

/// The reason's name, for a log.
[[nodiscard]] constexpr const char* describe(visibility reason) noexcept {
    switch (reason) {
        case visibility::in_range: return "in range";
        case visibility::pinned: return "pinned";
        case visibility::own_entity: return "own entity";
        case visibility::masked: return "masked";
        case visibility::out_of_range: return "out of range";
        case visibility::ruled_out: return "ruled out";
        case visibility::capped: return "capped";
        case visibility::over_budget: return "over budget";
        case visibility::pending: return "pending";
    }
    return "unknown";
}

}  // namespace vicinity
