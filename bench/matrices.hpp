// The benchmark's inputs. Each is the same in every run, on any number of cores.
#pragma once

#include <vector>

#include "arrays.hpp"

namespace lapwing::bench {

/// Each is nearer to singular than the one before.
enum class Matrix { gaussian, cond1e12, half_rank, repeated };
constexpr std::array matrix_names{"gaussian", "cond1e12", "half-rank", "repeated"};

inline const char* name_of(Matrix matrix) { return matrix_names.at(static_cast<std::size_t>(matrix)); }

Array gaussian(Precision precision, Index rows, Index cols, Use use, unsigned seed);
void fill_gaussian(Array& A, Precision precision, unsigned seed);
Array draw_matrix(Matrix matrix, Precision precision, Index rows, Index cols, Use use);
/// Those that cond1e12 and half-rank are made from.
std::vector<double> singular_values(Matrix matrix, Index count);

}  // namespace lapwing::bench
