// The cheapest labels for a sequence of frames, whole or as a stream; see Chains in cutplane.h.
#ifndef CUTPLANE_CHAIN_HPP
#define CUTPLANE_CHAIN_HPP

#include "solver.hpp"

namespace cutplane {

// `transitions` is labels x labels, from row to column, and `start` is empty or has a cost for each
// label. Neither is copied, so they must last as long as the spec, or a stream that is made from it.
template <class Real> struct ChainSpec {
    size_t labels = 0;
    Kept<const Real> transitions = {}, start = {};
};

namespace detail {

template <class Real> Error convert(const ChainSpec<Real> &spec, CUTPLANE_TYPE_OF_REAL(chain_spec) & plain) {
    if (Error error = first_fault(spec.transitions, spec.start)) return error;
    const char *cause = CUTPLANE_WANTS(Real, "wrong shape; the transitions must be labels x labels of ");
    if (Error error = check_rows(spec.transitions, spec.labels, cause)) return error;
    if (spec.start.size() != 0 && spec.start.size() != spec.labels)
        return {CUTPLANE_ERROR_BUFFER, "the start does not have a cost for each label"};
    plain = CUTPLANE_CHAIN_SPEC_INIT;
    plain.labels = spec.labels;
    plain.transitions = spec.transitions.data(), plain.transitions_length = spec.transitions.size();
    plain.start = spec.start.size() ? spec.start.data() : nullptr;
    return {};
}

} // namespace detail

template <class Real> struct Chain {
    static Error bytes(const ChainSpec<Real> &spec, size_t frames, size_t &needed) {
        CUTPLANE_TYPE_OF_REAL(chain_spec) plain = {};
        if (Error error = detail::convert(spec, plain)) return error;
        return detail::call(CUTPLANE_CALL_OF_REAL(chain_bytes), &plain, frames, &needed);
    }

    // `costs` has a row for each frame, and `memory` is scratch.
    static Report decode(const ChainSpec<Real> &spec, Span<const Real> costs, Span<uint16_t> labels,
                         Span<uint8_t> memory) {
        Report refused;
        CUTPLANE_TYPE_OF_REAL(chain_spec) plain = {};
        if ((refused.error = detail::convert(spec, plain))) return refused;
        const char *cause = CUTPLANE_WANTS(Real, "wrong shape; the costs want a row a frame: frames x labels of ");
        if ((refused.error = detail::check_rows(costs, spec.labels, cause))) return refused;
        return detail::outcome<Report>(CUTPLANE_CALL_OF_REAL(chain_decode), &plain, costs, costs.size(), labels,
                                       labels.size(), memory, memory.size());
    }
};

// A decoder that holds the scratch for up to `Frames` frames.
template <class Real, size_t Labels, size_t Frames> class StaticChain {
  public:
    Report decode(ChainSpec<Real> spec, Span<const Real> costs, Span<uint16_t> labels) {
        if (spec.labels == 0) spec.labels = Labels;
        return Chain<Real>::decode(spec, costs, labels, memory_);
    }

  private:
    uint8_t memory_[CUTPLANE_CHAIN_BYTES(Labels, Frames, Real)] = {};
};

template <class Real> class ChainStream : public detail::Handle<CUTPLANE_TYPE_OF_REAL(chain_stream)> {
  public:
    static Error bytes(const ChainSpec<Real> &spec, size_t lag, size_t &needed) {
        CUTPLANE_TYPE_OF_REAL(chain_spec) plain = {};
        if (Error error = detail::convert(spec, plain)) return error;
        return detail::call(CUTPLANE_CALL_OF_REAL(chain_stream_bytes), &plain, lag, &needed);
    }

    Error init(const ChainSpec<Real> &spec, size_t lag, Span<uint8_t> memory) {
        CUTPLANE_TYPE_OF_REAL(chain_spec) plain = {};
        if (Error error = detail::convert(spec, plain)) return error;
        return detail::call(CUTPLANE_CALL_OF_REAL(chain_stream_init), &this->handle_, &plain, lag, memory,
                            memory.size());
    }

    // `label` is that of the frame `lag` before this one, or CUTPLANE_NO_LABEL_YET.
    Error push(Span<const Real> costs, int32_t &label) {
        return detail::call(CUTPLANE_CALL_OF_REAL(chain_stream_push), this->handle_, costs, costs.size(), &label);
    }
    Error peek(Span<uint16_t> labels, size_t &count) const {
        return detail::call(CUTPLANE_CALL_OF_REAL(chain_stream_peek), this->handle_, labels, labels.size(), &count);
    }
    Error flush(Span<uint16_t> labels, size_t &count) {
        return detail::call(CUTPLANE_CALL_OF_REAL(chain_stream_flush), this->handle_, labels, labels.size(), &count);
    }
};

// A stream that holds its memory.
template <class Real, size_t Labels, size_t Lag> class StaticChainStream : public ChainStream<Real> {
  public:
    Error init(ChainSpec<Real> spec) {
        if (spec.labels == 0) spec.labels = Labels;
        return ChainStream<Real>::init(spec, Lag, memory_);
    }

  private:
    uint8_t memory_[CUTPLANE_CHAIN_STREAM_BYTES(Labels, Lag, Real)] = {};
};

} // namespace cutplane

#endif
