// Records in symbols and accesses what the analysis of addresses has found, where the alias queries look for it.
#pragma once

#include "backends/analysis/program/address_flow.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

void recordProvenance(Module& module, const AddressFlow& flow);

}  // namespace poly8::opt
