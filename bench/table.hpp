#pragma once

#include "race.hpp"

namespace lapwing::bench {

void print_heading(const Field& field, int rounds);
void print_row(const Field& field, const Row& row);

}  // namespace lapwing::bench
