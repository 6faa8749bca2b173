// Stand-ins for the types of Unreal 5, Godot 4, DirectXMath, raylib and Ogre: the members that the library may use,
// spelled as they are there.
// NOLINTBEGIN(readability-identifier-naming): the engines' names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace stand_ins {

/// Good for a `for` loop, and nothing else.
template <class T>
struct loop_iterator {
    T& operator*() const { return *at; }
    void operator++() { ++at; }
    bool operator!=(const loop_iterator& other) const { return at != other.at; }

    T* at;
};

struct FVector {
    FVector() = default;
    FVector(double x, double y, double z) : X(x), Y(y), Z(z) {}
    double X, Y, Z;
};

struct FIntPoint {
    std::int32_t X, Y;
};

struct FQuat {
    double X, Y, Z, W;
};

template <class T>
class TArray {
public:
    TArray() = default;
    TArray(std::initializer_list<T> elements) : elements_(elements) {}

    [[nodiscard]] T* GetData() { return elements_.data(); }
    [[nodiscard]] const T* GetData() const { return elements_.data(); }
    [[nodiscard]] std::int32_t Num() const { return static_cast<std::int32_t>(elements_.size()); }
    void Reserve(std::int32_t count) { elements_.reserve(static_cast<std::size_t>(count)); }
    void Reset(std::int32_t /*new_size*/ = 0) { elements_.clear(); }
    std::int32_t Add(const T& element) { return Add(T(element)); }
    std::int32_t Add(T&& element) {
        elements_.push_back(std::move(element));
        return Num() - 1;
    }

    [[nodiscard]] loop_iterator<const T> begin() const { return {GetData()}; }
    [[nodiscard]] loop_iterator<const T> end() const { return {GetData() + Num()}; }

private:
    std::vector<T> elements_;
};

struct Vector2 {
    Vector2(float first = 0, float second = 0) : x(first), y(second) {}
    union {
        float x, width;
    };
    union {
        float y, height;
    };
};

struct Vector3 {
    float x = 0, y = 0, z = 0;
};

struct Rect2 {
    Vector2 position, size;
};

struct AABB {
    Vector3 position, size;
};

/// As the real one does, it moves its elements as bytes when it grows, and needs them to have a default.
template <class T>
class LocalVector {
public:
    LocalVector() = default;
    LocalVector(std::initializer_list<T> elements) {
        for (const T& each : elements) push_back(each);
    }
    LocalVector(const LocalVector& other) {
        for (const T& each : other) push_back(each);
    }
    LocalVector& operator=(const LocalVector&) = delete;
    ~LocalVector() { clear(); }

    [[nodiscard]] T* ptr() { return reinterpret_cast<T*>(slots_.data()); }
    [[nodiscard]] const T* ptr() const { return reinterpret_cast<const T*>(slots_.data()); }
    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(slots_.size()); }
    void reserve(std::uint32_t count) { slots_.reserve(count); }
    void clear() { resize(0); }
    void push_back(T element) { ::new (static_cast<void*>(&slots_.emplace_back())) T(std::move(element)); }

    void resize(std::uint32_t count) {
        for (; size() > count; slots_.pop_back()) ptr()[size() - 1].~T();
        while (size() < count) ::new (static_cast<void*>(&slots_.emplace_back())) T;
    }

    [[nodiscard]] loop_iterator<const T> begin() const { return {ptr()}; }
    [[nodiscard]] loop_iterator<const T> end() const { return {ptr() + size()}; }

private:
    struct alignas(T) slot {
        unsigned char bytes[sizeof(T)];
    };
    std::vector<slot> slots_;
};

/// Jolt's.
class Quat {
public:
    Quat(float x, float y, float z, float w) : value_{x, y, z, w} {}
    [[nodiscard]] float GetX() const { return value_[0]; }
    [[nodiscard]] float GetY() const { return value_[1]; }
    [[nodiscard]] float GetZ() const { return value_[2]; }
    [[nodiscard]] float GetW() const { return value_[3]; }

private:
    float value_[4];
};

/// In the real one, `_11` and its fellows are other names for the numbers of `m`.
struct XMFLOAT4X4 {
    union {
        float _11;
        float m[4][4];
    };
    float operator()(std::size_t row, std::size_t column) const { return m[row][column]; }
};

struct Matrix {
    float m0, m4, m8, m12;
    float m1, m5, m9, m13;
    float m2, m6, m10, m14;
    float m3, m7, m11, m15;
};

struct Matrix4 {
    const float* operator[](std::size_t row) const { return m[row]; }
    float m[4][4];
};

}  // namespace stand_ins
// NOLINTEND(readability-identifier-naming)
