// Compares two of the user's values, as far as their type allows. A tracker asks nothing of that type but a copy.
#pragma once

#include <vicinity/core/standard.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

enum class value_match : std::uint8_t { different, unknown, equal };

/// Whether `==` compiles, and compares what a value holds. The standard containers declare it even if their elements
/// lack it, and a smart pointer compares addresses, which no load preserves.
template <class T>
consteval bool has_equality() {
    if constexpr (
        !requires(const T& value) { static_cast<bool>(value == value); } || requires { typename T::element_type; }) {
        return false;
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (has_equality<std::remove_cvref_t<std::tuple_element_t<I, T>>>() && ...);
        }(std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (requires { std::variant_size<T>::value; }) {
        return []<class... Kinds>(const std::variant<Kinds...>*) {
            return (has_equality<Kinds>() && ...);
        }(static_cast<const T*>(nullptr));
    } else if constexpr (requires { requires !std::same_as<typename T::value_type, T>; }) {
        return has_equality<typename T::value_type>();
    } else {
        return true;
    }
}

template <class T>
value_match match_of(const T& a, const T& b) {
    if constexpr (has_equality<T>()) {
        if (a == b) return value_match::equal;
        // NOLINTNEXTLINE(misc-redundant-expression): a NaN equals nothing, not even a copy of itself.
        return a == a ? value_match::different : value_match::unknown;
    } else if constexpr (std::has_unique_object_representations_v<T>) {
        return std::memcmp(std::addressof(a), std::addressof(b), sizeof(T)) == 0 ? value_match::equal
                                                                                 : value_match::different;
    } else {
        return value_match::unknown;
    }
}

}  // namespace vicinity::detail::inline VICINITY_ISA
