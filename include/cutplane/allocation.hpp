// Control allocation; see Allocation in cutplane.h.
#ifndef CUTPLANE_ALLOCATION_HPP
#define CUTPLANE_ALLOCATION_HPP

#include "solver.hpp"

namespace cutplane {

struct AllocationSpec : cutplane_allocation_spec {
    constexpr AllocationSpec(size_t row_count, size_t entry_count)
        : cutplane_allocation_spec{sizeof(cutplane_allocation_spec), row_count, entry_count} {}
};

// `coefficients` holds the rows, one after another. Each other array has a number for each row or entry, or
// one for all, or none for the default. They are not copied.
template <class Real> struct AllocationProblem {
    Kept<const Real> coefficients = {}, row_weights = {}, weights = {}, targets = {}, lower = {}, upper = {};
};

template <class Real> class Allocation : public detail::Handle<CUTPLANE_TYPE_OF_REAL(allocation)> {
  public:
    static Error bytes(const AllocationSpec &spec, size_t &needed) {
        return detail::call(CUTPLANE_CALL_OF_REAL(allocation_bytes), &spec, &needed);
    }

    Error init(const AllocationSpec &spec, Span<uint8_t> memory) {
        return detail::call(CUTPLANE_CALL_OF_REAL(allocation_init), &this->handle_, &spec, memory, memory.size());
    }

    template <class Stop = Never>
    Report solve(const AllocationProblem<Real> &problem, Span<const Real> demands, Span<Real> answer,
                 Budget budget = {}, Stop stop = {}) {
        const auto &[coefficients, row_weights, weights, targets, lower, upper] = problem;
        Report refused;
        refused.error = detail::first_fault(coefficients, row_weights, weights, targets, lower, upper, answer);
        if (!refused.error)
            refused.error = detail::check_rows(coefficients, answer.size(),
                                               "a row of the coefficients is not as long as the answer");
        if (refused.error) return refused;

        CUTPLANE_TYPE_OF_REAL(allocation_problem) plain = CUTPLANE_ALLOCATION_PROBLEM_INIT;
        plain.coefficients = coefficients.data(), plain.coefficients_length = coefficients.size();
        plain.row_weights = {row_weights.data(), row_weights.size()};
        plain.weights = {weights.data(), weights.size()};
        plain.targets = {targets.data(), targets.size()};
        plain.lower = {lower.data(), lower.size()};
        plain.upper = {upper.data(), upper.size()};
        detail::attach(budget, stop);
        return detail::outcome<Report>(CUTPLANE_CALL_OF_REAL(allocation_solve), this->handle_, &plain, demands,
                                       demands.size(), &budget, answer, answer.size());
    }

    Error achieved(Span<Real> values) const {
        return detail::call(CUTPLANE_CALL_OF_REAL(allocation_achieved), this->handle_, values, values.size());
    }
    Error reset() { return detail::call(CUTPLANE_CALL_OF_REAL(allocation_reset), this->handle_); }
};

// An allocation that holds its memory.
template <class Real, size_t Rows, size_t Entries> class StaticAllocation : public Allocation<Real> {
  public:
    Error init() { return Allocation<Real>::init({Rows, Entries}, memory_); }

  private:
    uint8_t memory_[CUTPLANE_ALLOCATION_BYTES(Rows, Entries, Real)] = {};
};

} // namespace cutplane

#endif
