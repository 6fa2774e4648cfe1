// A pointer can be a result if it leads to data that the program will have too. A `str` that leads to a local is
// replaced by its text, so a sub can build one.
#include "backends/evaluator/results.hpp"

#include "backends/evaluator/stop.hpp"

namespace poly8::evaluator {
namespace {

class ResultReader {
public:
    explicit ResultReader(Sandbox& owner) : sandbox(owner), memory(owner.memory) {}

    std::vector<sema::Scalar> scalars;

    // The target's address is taken, so it is packed.
    void read(const sema::Type& type, Location place) {
        if (type.is(sema::TypeKind::Struct)) {
            for (const sema::Field& field : type.symbol->as<sema::Struct>().fields)
                read(*field.type, {place.object, place.offset + field.offset});
        } else if (type.is(sema::TypeKind::Array)) {
            const uint32_t stride = sema::sizeOf(*type.element);
            for (uint32_t at = 0; at < type.length; at++, place.offset += stride) read(*type.element, place);
        } else {
            scalars.push_back(scalar(type, memory.load(place, sandbox.lowering.typeOf(type))));
            memory.stepsLeft--;
        }
    }

private:
    sema::Scalar scalar(const sema::Type& type, Value value) {
        if (type.base()->is(sema::TypeKind::Float)) return {.real = sandbox.floats.decode(value)};
        if (!isAddress(value) || !type.base()->isAnyPointer()) return {.integer = static_cast<int64_t>(number(value))};

        const Location target = memory.locate(value);
        const bool isText = &type == sandbox.lowering.program.types.text();
        const sema::Variable* data = memory.isUnchangingData(*target.object) ? target.object->declared : nullptr;
        const bool isEndOfString = data != nullptr && data->type->isString && isText && target.offset != 0;
        if (data != nullptr && !isEndOfString) return {.integer = target.offset, .target = data};
        if (!isText) stop("its result is the address of a variable");
        return {.text = textAt(target)};
    }

    std::string textAt(Location next) {
        std::string text;
        for (;; next.offset++) {
            const Value character = number(memory.load(next, ir::Type::I8));
            if (character == 0) break;
            text += static_cast<char>(character);
        }
        memory.stepsLeft -= std::ssize(text);
        return text;
    }

    Sandbox& sandbox;
    Memory& memory;
};

}  // namespace

std::vector<sema::Scalar> readResult(Sandbox& sandbox, const sema::Variable& target) {
    ResultReader reader(sandbox);
    reader.read(*target.type, sandbox.memory.locate(sandbox.lowering.variable(target)));
    return std::move(reader.scalars);
}

}  // namespace poly8::evaluator
