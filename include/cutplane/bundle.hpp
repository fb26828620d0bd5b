// Cutting-plane minimisation of convex functions; see Bundles in cutplane.h.
#ifndef CUTPLANE_BUNDLE_HPP
#define CUTPLANE_BUNDLE_HPP

#include "solver.hpp"

namespace cutplane {

enum class BundleMethod { proximal, level, kelley, bmrm };

// The fields of cutplane_bundle_spec. Each array is empty or has `dimension` elements.
template <class Real> struct BundleSpec {
    size_t dimension = 0, capacity = 0;
    Kept<const Real> start = {}, lower = {}, upper = {};
    double lambda = 1;
    int32_t domain = CUTPLANE_DOMAIN_UNCONSTRAINED, penalty = CUTPLANE_PENALTY_SQUARED_NORM;
    int32_t line_search = CUTPLANE_SEARCH_NONE;
    uint64_t flags = 0;
    Kept<const Real> scales = {};
    size_t payload = 0;
};

// What an oracle returns: a plain value, or one with CUTPLANE_REPLY_VIOLATION or CUTPLANE_REPLY_STOP.
template <class Real> struct Reply {
    Real value;
    int32_t kind;

    constexpr Reply(Real result, int32_t reply = CUTPLANE_REPLY_VALUE) : value(result), kind(reply) {}
};

// Only the code of `Method` is linked.
template <class Real, BundleMethod Method> class Bundle : public detail::Handle<CUTPLANE_TYPE_OF_REAL(bundle)> {
  public:
    using Question = CUTPLANE_TYPE_OF_REAL(question);

    static Error bytes(const BundleSpec<Real> &spec, size_t &needed) {
        CSpec plain = {};
        if (Error error = convert(spec, plain)) return error;
        return detail::call(CUTPLANE_CALL_OF_REAL(bundle_bytes), &plain, &needed);
    }

    Error init(const BundleSpec<Real> &spec, Span<uint8_t> memory) {
        CSpec plain = {};
        if (Error error = convert(spec, plain)) return error;
        Error error = detail::call(init_call(), &this->handle_, &plain, memory, memory.size());
        if (!error) payload_ = spec.payload;
        return error;
    }

    // `evaluate(Span<const Real> point, Span<Real> subgradient)` fills in a subgradient that starts as zeros, and
    // returns the value or a Reply. Any payload follows the subgradient in the same span.
    // For CUTPLANE_SEARCH_CALLER, use ask and tell instead.
    template <class Evaluate, class Stop = Never>
    Report solve(Evaluate evaluate, Span<Real> best, Budget budget = {}, Stop stop = {}) {
        CUTPLANE_TYPE_OF_REAL(oracle) oracle = CUTPLANE_ORACLE_INIT;
        struct Context {
            Evaluate &evaluate;
            size_t payload;
        } whole = {evaluate, payload_};
        oracle.context = &whole;
        oracle.evaluate = [](void *context, const Real *point, size_t dimension, Real *value, Real *slope) noexcept {
            Context &given = *static_cast<Context *>(context);
            const Reply<Real> reply =
                given.evaluate(Span<const Real>(point, dimension), Span<Real>(slope, dimension + given.payload));
            *value = reply.value;
            return reply.kind;
        };
        detail::attach(budget, stop);
        return detail::outcome<Report>(CUTPLANE_CALL_OF_REAL(bundle_solve), this->handle_, &oracle, &budget, best,
                                       best.size());
    }

    Error ask(Question &question) const {
        return detail::call(CUTPLANE_CALL_OF_REAL(bundle_ask), this->handle_, &question);
    }

    Error tell(Reply<Real> reply, Span<const Real> subgradient) {
        return detail::call(CUTPLANE_CALL_OF_REAL(bundle_tell), this->handle_, reply.kind, reply.value, subgradient,
                            subgradient.size());
    }

    Error tell_step(Real step, Real value) {
        return detail::call(CUTPLANE_CALL_OF_REAL(bundle_tell_step), this->handle_, step, value);
    }

    Report report(Span<Real> best = {}, const Budget &budget = {}) {
        return detail::outcome<Report>(CUTPLANE_CALL_OF_REAL(bundle_report), this->handle_, &budget, best, best.size());
    }

    Error recover(Span<Real> payload, Span<Real> residual) const {
        return detail::call(CUTPLANE_CALL_OF_REAL(bundle_recover), this->handle_, payload, payload.size(), residual,
                            residual.size());
    }

  private:
    using CSpec = CUTPLANE_TYPE_OF_REAL(bundle_spec);

    size_t payload_ = 0;

    static constexpr auto init_call() {
        if constexpr (Method == BundleMethod::proximal) return CUTPLANE_CALL_OF_REAL(bundle_init_proximal);
        else if constexpr (Method == BundleMethod::level) return CUTPLANE_CALL_OF_REAL(bundle_init_level);
        else if constexpr (Method == BundleMethod::kelley) return CUTPLANE_CALL_OF_REAL(bundle_init_kelley);
        else return CUTPLANE_CALL_OF_REAL(bundle_init_bmrm);
    }

    static Error convert(const BundleSpec<Real> &spec, CSpec &plain) {
        if (Error error = detail::first_fault(spec.start, spec.lower, spec.upper, spec.scales)) return error;
        for (size_t length : {spec.start.size(), spec.lower.size(), spec.upper.size(), spec.scales.size()})
            if (length != 0 && length != spec.dimension)
                return {CUTPLANE_ERROR_BUFFER, "the start, a bound or the scales are not as long as the dimension"};

        const auto or_null = [](Span<const Real> array) { return array.size() ? array.data() : nullptr; };
        plain = CUTPLANE_BUNDLE_SPEC_INIT;
        plain.dimension = spec.dimension, plain.capacity = spec.capacity;
        plain.start = or_null(spec.start), plain.lower = or_null(spec.lower), plain.upper = or_null(spec.upper);
        plain.lambda = spec.lambda, plain.domain = spec.domain, plain.penalty = spec.penalty;
        plain.line_search = spec.line_search, plain.flags = spec.flags;
        plain.scales = or_null(spec.scales), plain.payload = spec.payload;
        return {};
    }
};

// A bundle that holds its memory.
template <class Real, BundleMethod Method, size_t Dimension, size_t Capacity, size_t Payload = 0>
class StaticBundle : public Bundle<Real, Method> {
  public:
    // The template's sizes replace those that the spec leaves 0. Smaller sizes also fit.
    Error init(BundleSpec<Real> spec = {}) {
        if (spec.dimension == 0) spec.dimension = Dimension;
        if (spec.capacity == 0) spec.capacity = Capacity;
        if (spec.payload == 0) spec.payload = Payload;
        return Bundle<Real, Method>::init(spec, memory_);
    }

  private:
    uint8_t memory_[Payload ? CUTPLANE_BUNDLE_PAYLOAD_BYTES(Dimension, Capacity, Payload, Real)
                            : CUTPLANE_BUNDLE_BYTES(Dimension, Capacity, Real)] = {};
};

} // namespace cutplane

#endif
