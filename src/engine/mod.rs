//! Factors to a plan to kernels. It knows no names, spans or syntax.
