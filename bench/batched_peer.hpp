#pragma once

#include "contender.hpp"

namespace lapwing::bench {

/// Behind `CusolverPeer::make_batched`.
std::unique_ptr<Contender> make_batched_peer(int device, const Case& problem, const Arrays& input);

}  // namespace lapwing::bench
