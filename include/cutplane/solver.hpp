// What all solvers share: budgets, reports, and the way to the C calls.
#ifndef CUTPLANE_SOLVER_HPP
#define CUTPLANE_SOLVER_HPP

#include "view.hpp"

// cutplane_NAME_f32 or cutplane_NAME_f64, by the type `Real` in scope. Only that one is linked.
#define CUTPLANE_CALL_OF_REAL(name) ::cutplane::detail::of_real<Real, cutplane_##name##_f32, cutplane_##name##_f64>
#define CUTPLANE_TYPE_OF_REAL(name)                                                                                    \
    std::conditional_t<::cutplane::detail::is_float<Real>(), cutplane_##name##_f32, cutplane_##name##_f64>

namespace cutplane {

// By default, it runs to the solver's usual gap on one thread.
struct Budget : cutplane_budget {
    constexpr Budget() : cutplane_budget CUTPLANE_BUDGET_INIT {}
};

// How a solve ended. If `error` is true, there was no solve.
struct [[nodiscard]] Report : cutplane_report {
    Error error;

    constexpr Report() : cutplane_report CUTPLANE_REPORT_INIT {}
    const char *status_name() const { return cutplane_status_name(status); }
};

// A solve's last argument is a function of `const cutplane_report &` that returns true to stop it.
// This one never does, and leaves Budget::stop in force.
struct Never {};

// This one stops it at a time point of any std::chrono clock.
template <class TimePoint> auto until(TimePoint deadline) {
    return [deadline](const cutplane_report &) { return TimePoint::clock::now() >= deadline; };
}

namespace detail {

template <class Real> constexpr bool is_float() {
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "Real must be float or double");
    return std::is_same_v<Real, float>;
}

template <class Real, auto Float, auto Double> constexpr auto choose() {
    if constexpr (is_float<Real>()) return Float;
    else return Double;
}
template <class Real, auto Float, auto Double> inline constexpr auto of_real = choose<Real, Float, Double>();

template <class T> Error fault(const T &) { return {}; }
template <class T> Error fault(const Span<T> &span) { return span.error(); }
template <class T> Error fault(const Kept<T> &span) { return span.error(); }
template <class T> const T &plain(const T &value) { return value; }
template <class T> T *plain(const Span<T> &span) { return span.data(); }

// The first of the spans' errors.
template <class... Arguments> Error first_fault(const Arguments &...arguments) {
    Error error;
    static_cast<void>(((error = fault(arguments)) || ...));
    return error;
}

// Refuses an array whose last axis is not `length` long, as when it is transposed.
template <class T> Error check_rows(const Span<T> &span, size_t length, const char *cause) {
    return span.has_rows_of(length) ? Error() : Error(CUTPLANE_ERROR_BUFFER, cause);
}

// Calls a C function, with each span as its pointer and with an error at the end.
template <class Function, class... Arguments> Error call(Function function, const Arguments &...arguments) {
    Error error = first_fault(arguments...);
    if (!error) function(plain(arguments)..., &error);
    return error;
}

// The same for one whose last outputs are an outcome and an error.
template <class Outcome, class Function, class... Arguments>
Outcome outcome(Function function, const Arguments &...arguments) {
    Outcome result;
    result.error = call(function, arguments..., &result);
    return result;
}

// No exception may unwind through the library, so one that a callback throws ends the program.
template <class Stop> void attach(Budget &budget, Stop &stop) {
    if constexpr (!std::is_same_v<Stop, Never>) {
        budget.context = &stop;
        budget.stop = [](void *context, const cutplane_report *progress) noexcept -> int32_t {
            return (*static_cast<Stop *>(context))(*progress) ? 1 : 0;
        };
    }
}

// A solver points into its memory, so it can be neither copied nor moved.
template <class Object> class Handle {
  public:
    Handle() = default;
    Handle(const Handle &) = delete;
    Handle &operator=(const Handle &) = delete;

    // The C handle; null until init() has succeeded.
    Object *get() const { return handle_; }

  protected:
    Object *handle_ = nullptr;
};

} // namespace detail
} // namespace cutplane

#endif
