// The user's rule about two things, held in place. Unlike a std::function it never allocates, and is copied with its
// owner as bytes.
#pragma once

#include <vicinity/core/standard.hpp>

namespace vicinity::detail::inline VICINITY_ISA {

/// A rule that is a plain function, which may take each argument by value or by reference.
template <class First, class Second>
class rule_function {
    template <class A, class B>
    using pointer = bool (*)(A, B);

public:
    rule_function() noexcept = default;
    explicit rule_function(pointer<First, Second> function) noexcept : rule_function(function, 0) {}
    explicit rule_function(pointer<const First&, Second> function) noexcept : rule_function(function, 1) {}
    explicit rule_function(pointer<First, const Second&> function) noexcept : rule_function(function, 2) {}
    explicit rule_function(pointer<const First&, const Second&> function) noexcept : rule_function(function, 3) {}

    explicit operator bool() const noexcept { return function_ != nullptr; }

    bool operator()(const First& first, const Second& second) const {
        switch (form_) {
            case 0: return reinterpret_cast<pointer<First, Second>>(function_)(first, second);
            case 1: return reinterpret_cast<pointer<const First&, Second>>(function_)(first, second);
            case 2: return reinterpret_cast<pointer<First, const Second&>>(function_)(first, second);
            default: return reinterpret_cast<pointer<const First&, const Second&>>(function_)(first, second);
        }
    }

private:
    template <class A, class B>
    rule_function(pointer<A, B> function, int form) noexcept
        : function_(reinterpret_cast<void (*)()>(function)), form_(form) {}

    void (*function_)() = nullptr;
    int form_ = 0;
};

/// `Question` has `template <class Rule> bool put_to(const Rule&) const`, which calls the rule with a `First` and a
/// `Second`, perhaps many times.
///
/// For a lambda, that is compiled into the module that sets the rule, where the lambda's own code is too. A plain
/// function may be in another module, which outlives that one, so it is kept with no code around it.
template <class Question, class First, class Second>
class stored_rule {
public:
    stored_rule() noexcept = default;

    template <class Rule>
    explicit stored_rule(const Rule& rule) noexcept {
        static_assert(
            std::is_trivially_copyable_v<Rule> && sizeof(Rule) <= sizeof bytes_ &&
                alignof(Rule) <= alignof(std::max_align_t),
            "A rule must be small and trivially copyable: capture up to eight things, by reference or pointer.");
        if constexpr (is_plain_function<Rule>) {
            function_ = rule_function<First, Second>(rule);
        } else {
            ::new (static_cast<void*>(bytes_)) Rule(rule);
            ask_ = [](const std::byte* bytes, const Question& question) {
                return question.put_to(*std::launder(reinterpret_cast<const Rule*>(bytes)));
            };
        }
    }

    explicit operator bool() const noexcept { return ask_ != nullptr || function_; }

    bool operator()(const Question& question) const {
        return ask_ != nullptr ? ask_(bytes_, question) : question.put_to(function_);
    }

private:
    template <class Rule>
    static constexpr bool is_plain_function =
        requires { requires std::is_pointer_v<Rule> && std::constructible_from<rule_function<First, Second>, Rule>; };

    alignas(std::max_align_t) std::byte bytes_[8 * sizeof(void*)]{};
    bool (*ask_)(const std::byte*, const Question&) = nullptr;
    rule_function<First, Second> function_;
};

}  // namespace vicinity::detail::inline VICINITY_ISA
