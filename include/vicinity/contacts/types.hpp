// What the contact tracker takes and gives.
#pragma once

#include <vicinity/core/events.hpp>
#include <vicinity/tree/types.hpp>

namespace vicinity {

/// Which entities make a contact, and at what distance.
template <scalar Scalar>
struct contact_options {
    layer_pair layers{};  ///< A contact has an entity of each side. By default any two entities can make one.
    Scalar radius = 0;    ///< It begins when their surfaces come this near. At zero they must touch.
    Scalar margin = 0;    ///< It ends when they are farther apart than `radius + margin`.
    std::pmr::memory_resource* memory = nullptr;  ///< Null for the default resource.

    /// Bad options are misuse, so ask first if they come from a file.
    [[nodiscard]] VICINITY_PER_ISA result<void> validate() const {
        return detail::first_error({detail::validate_distance(radius), detail::validate_distance(margin)});
    }
};

/// A contact began or ended. A leave has the same handles and values as its enter, in the same order.
template <class Value>
struct contact_event {
    transition kind;
    vicinity::cause cause;
    entity_handle first;   ///< The one on `layers.first`. In one tree, if either could be, that of the lower index.
    entity_handle second;  ///< In a leave, either may be stale.
    Value first_value;     ///< A copy that was made when the contact began.
    Value second_value;    ///< The same for `second`.
};

}  // namespace vicinity
