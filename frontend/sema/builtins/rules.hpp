// The rules for the builtin functions, by the file that has them. Each checks the arguments of one call, and returns
// the result: a constant, a node, or poison after an error. The table in builtins.cpp says which function has which
// rule.
#pragma once

#include "frontend/sema/builtins/builtin_call.hpp"

namespace poly8::sema::rules {

// arithmetic.cpp
const Expression* absoluteValue(const BuiltinCall& call);
const Expression* sign(const BuiltinCall& call);
const Expression* squareRoot(const BuiltinCall& call);
const Expression* minMaxOrClamp(const BuiltinCall& call);
const Expression* divmodOrCompare(const BuiltinCall& call);

// bytes.cpp
const Expression* lowPart(const BuiltinCall& call);
const Expression* highPart(const BuiltinCall& call);
const Expression* threeBytes(const BuiltinCall& call);
const Expression* joinParts(const BuiltinCall& call);
const Expression* setByte(const BuiltinCall& call);
const Expression* rotate(const BuiltinCall& call);

// memory.cpp
const Expression* peek(const BuiltinCall& call);
const Expression* poke(const BuiltinCall& call);
const Expression* pokemon(const BuiltinCall& call);
const Expression* swapPlaces(const BuiltinCall& call);
const Expression* memoryBlock(const BuiltinCall& call);

// cpu.cpp
const Expression* push(const BuiltinCall& call);
const Expression* pop(const BuiltinCall& call);
const Expression* saveOrRestoreRegisters(const BuiltinCall& call);
const Expression* callAddress(const BuiltinCall& call);
const Expression* callFar(const BuiltinCall& call);
const Expression* callFarWithRegisters(const BuiltinCall& call);

// sizes.cpp
const Expression* length(const BuiltinCall& call);
const Expression* size(const BuiltinCall& call);
const Expression* fieldOffset(const BuiltinCall& call);

// ../conditions/configuration.cpp
const Expression* setting(const BuiltinCall& call);

// assertions.cpp
const Expression* assertTrue(const BuiltinCall& call);
const Expression* assertEqual(const BuiltinCall& call);

}  // namespace poly8::sema::rules
