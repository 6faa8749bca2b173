// Every standard header that the structures use, in one place: the list is their compile time. libstdc++ undefines
// the macros `min` and `max`, so they are set aside here and given back.
#pragma once

#include <vicinity/core/config.hpp>
#include <vicinity/core/isa.hpp>

// Apple's headers let a program use std::pmr on a system that lacks it, and that program then fails to load.
#if defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__) && __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ < 140000
#error "Vicinity needs std::pmr, and so a deployment target of macOS 14 or later."
#elif defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__) && __ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__ < 170000
#error "Vicinity needs std::pmr, and so a deployment target of iOS 17 or later."
#elif !__has_include(<memory_resource>)
#error "Vicinity needs <memory_resource>, which came with libc++ 16, Xcode 15 and Android NDK r26."
#endif

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cfloat>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <exception>
#include <initializer_list>
#include <memory_resource>
#include <new>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

// Where it has no futex, as in MinGW, libstdc++'s `atomic::wait` can miss its wake-up. Only there is <thread> needed.
#if defined(__GLIBCXX__) && !defined(_GLIBCXX_HAVE_LINUX_FUTEX)
#define VICINITY_WAITS_BY_YIELDING
#include <thread>
#endif

#pragma pop_macro("min")
#pragma pop_macro("max")
