// The rules of `ref`: what one may be bound to, and what its name stands for. shapes.hpp has the idea. This file
// declares and binds parameters and locals, reference_loops.hpp loop variables, and arguments.hpp a call's arguments.
#pragma once

#include "frontend/sema/references/shapes.hpp"

namespace poly8::sema {

class Checker;

// ---- Declaring

ast::Passing passingOf(const Sub& sub, size_t parameter);

// The type after `ref`: a scalar or a struct.
const Type* referencedType(Checker& checker, const ast::TypeName& written);

// For the sub as it is written, which is checked for its mistakes but never called.
void bindToAnyPlace(Checker& checker, Variable& parameter, ast::Passing passing);

// Enters the name of each local ref and `for ref` among the statements, for its part of the sub. That ends with
// `body`, or at `endOfBraces` if `body` is an arm of a `%if`.
void declareReferences(Checker& checker, Scope& sub, const ast::Statements& body, uint32_t endOfBraces = 0);

// Finds the place of one of those.
void resolveReference(Checker& checker, Variable& reference);

// The statement `ref Actor boss = actors[i]`. It appends to `code`.
void checkReference(Checker& checker, const ast::Reference& written, Statements& code);

// ---- Binding

struct Referent {
    const Expression* expression = nullptr;  // poisoned after an error
    bool isPlace = false;                    // else it is a value, of which a `const ref` gets a copy
};

// What the ref `name` of this type is bound to if it is given `value`.
Referent checkReferent(Checker& checker, const Expression* value, std::string_view name, const Type* type,
                       ast::Passing passing);

// Makes the variable stand for the shape, and returns the new hidden variables for its operands. `readOnlyAs` is for an
// array parameter.
Expressions bindReference(Checker& checker, Variable& reference, const Shape& shape, ast::Passing passing,
                          const Symbol* readOnlyAs = nullptr);

// Makes the variable stand for a place whose operands cannot change.
void nameThePlace(Checker& checker, Variable& reference, const Expression* place, ast::Passing passing);

// Gives each operand of the shape to a new hidden variable, by statements that it appends to `code`, and returns the
// place in terms of those.
const Expression* evaluateOnce(Checker& checker, const Variable& reference, const Shape& shape, Statements& code);

// ---- Using

const Expression* useOfReference(Checker& checker, const Variable& reference, Span span);

// If the source reaches the place through a ref, marks that as assigned.
void noteStoreThrough(const Expression& place);

// False, with an error at `span`, if `&` is applied to a ref or a part of one.
bool allowsAddress(Checker& checker, const Expression& place, Span span);

}  // namespace poly8::sema
