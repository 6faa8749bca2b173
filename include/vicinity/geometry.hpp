// Points, every built-in shape, and the paths that can be cast.
#pragma once

#include <vicinity/core/prologue.hpp>

#include <vicinity/geometry/shapes/any_shape.hpp>
#include <vicinity/geometry/shapes/paths.hpp>

#include <vicinity/core/epilogue.hpp>
