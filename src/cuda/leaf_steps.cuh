// What the leaves in registers share. Included once per precision, after the portable kernels.
//
// A leaf is a chain of dependent steps, with about one warp for each scheduler. Nothing hides the cost of a
// branch there, so these functions have none.

#if __CUDA_ARCH__ >= 900

constexpr int warp_size = 32;
constexpr unsigned whole_warp = ~0U;

/// What one message between blocks carries.
constexpr int entries_per_piece = sizeof(uint4) / sizeof(Scalar);
struct alignas(16) Piece {
  Scalar entries[entries_per_piece];
};

FUNCTION uint4 bits_of(const Piece& piece) {
  uint4 bits;
  memcpy(&bits, &piece, sizeof(bits));
  return bits;
}

#if IS_DOUBLE
#define PTX_REAL "f64"
#define IN_REGISTER "d"
#else
#define PTX_REAL "f32"
#define IN_REGISTER "f"
#endif
#define PTX_IF(operand) "{ .reg .pred go; setp.ne.u32 go, " operand ", 0; @go "

/// Reads global memory, or gives zero.
FUNCTION Scalar load_if(bool condition, const Scalar* place) {
  Scalar value = ZERO;
#if IS_COMPLEX
  asm volatile(PTX_IF("%2") "ld.global.v2." PTX_REAL " {%0, %1}, [%3]; }"
               : "+" IN_REGISTER(value.x), "+" IN_REGISTER(value.y)
               : "r"(unsigned{condition}), "l"(place)
               : "memory");
#else
  asm volatile(PTX_IF("%1") "ld.global." PTX_REAL " %0, [%2]; }"
               : "+" IN_REGISTER(value)
               : "r"(unsigned{condition}), "l"(place)
               : "memory");
#endif
  return value;
}

/// Writes global memory, or does nothing.
FUNCTION void store_if(bool condition, Scalar* place, Scalar value) {
#if IS_COMPLEX
  asm volatile(PTX_IF("%0") "st.global.v2." PTX_REAL " [%1], {%2, %3}; }"
               :
               : "r"(unsigned{condition}), "l"(place), IN_REGISTER(value.x), IN_REGISTER(value.y)
               : "memory");
#else
  asm volatile(PTX_IF("%0") "st.global." PTX_REAL " [%1], %2; }"
               :
               : "r"(unsigned{condition}), "l"(place), IN_REGISTER(value)
               : "memory");
#endif
}

/// For an x that is safe to invert: the steps of the hardware's division, without its branch for other
/// values.
FUNCTION Real reciprocal(Real x) {
  Real estimate;
  asm("rcp.approx.ftz." PTX_REAL " %0, %1;" : "=" IN_REGISTER(estimate) : IN_REGISTER(x));
  const Real error = fma(-x, estimate, Real{1});
  return fma(estimate, IS_DOUBLE ? fma(error, error, error) : error, estimate);
}

FUNCTION Scalar negated_inverse(Scalar x) {
  if (!IS_COMPLEX) return make_scalar(-reciprocal(real_part(x)), 0);
  const Real factor = reciprocal(real_part(x) * real_part(x) + imag_part(x) * imag_part(x));
  return make_scalar(-factor * real_part(x), factor * imag_part(x));
}

/// 1 / sqrt(x), for an x far from both ends of the range.
FUNCTION Real reciprocal_root(Real x) {
  Real estimate;
  asm("rsqrt.approx.ftz." PTX_REAL " %0, %1;" : "=" IN_REGISTER(estimate) : IN_REGISTER(x));
  if (!IS_DOUBLE) return estimate;
  const Real error = fma(-x * estimate, estimate, Real{1});
  return fma(estimate * error, fma(error, Real{0.375}, Real{0.5}), estimate);
}

#endif
