// Data that is laid out before the program starts: strings, array literals, struct instances and memory blocks. Each
// becomes a variable with a made-up name, which changes as little as possible when the program does.
#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

constexpr size_t kLongestLiteral = 65536;  // in elements, after repetition

// An element of an array literal: as written, or a member of a range.
struct Item {
    const ast::Expression* written = nullptr;
    int64_t value = 0;
    Span span;
    size_t original = 0;  // the item that `* count` has repeated, or else its own place
};

bool isRange(const ast::Expression& written) {
    return written.kind == ast::ExpressionKind::Range || written.kind == ast::ExpressionKind::RangeDown;
}

bool flatten(Checker& checker, const ast::Expression& literal, std::vector<Item>& items) {
    const size_t first = items.size();
    if (literal.kind == ast::ExpressionKind::Array) {
        for (const ast::Expression* each : checker.listItems(literal.operands))
            items.push_back({each, 0, each->span, items.size()});
    } else if (isRange(literal)) {
        const std::optional<std::vector<int64_t>> values = checker.constantRange(literal);
        if (!values) return false;
        for (const int64_t value : *values) items.push_back({nullptr, value, literal.span, items.size()});
    } else if (literal.op == Operator::Add) {
        if (!flatten(checker, *literal.operands[0], items) || !flatten(checker, *literal.operands[1], items))
            return false;
    } else {
        const auto times = checker.constantInRange(*literal.operands[1], "a repeat count", 1, kLongestLiteral);
        if (!times || !flatten(checker, *literal.operands[0], items)) return false;
        const size_t more = (items.size() - first) * static_cast<size_t>(*times - 1);
        for (size_t i = 0; i < more && items.size() <= kLongestLiteral; i++) items.push_back(Item(items[first + i]));
    }
    if (items.size() <= kLongestLiteral) return true;
    checker.error(literal.span, "an array literal may have at most " + counted(kLongestLiteral, "element"));
    return false;
}

const Type* inferElementType(Checker& checker, const Expressions& values, Span span) {
    Types& types = checker.types;
    if (std::ranges::any_of(values, &Expression::isError)) return types.error();
    if (values.empty()) return checker.fail(span, "an empty list has no type here")->type;
    const auto all = [&](auto holds) {
        return std::ranges::all_of(values, [&](const Expression* value) { return holds(*value->type); });
    };
    if (all([](const Type& type) { return type.isInteger(); })) {
        int64_t lowest = 0;
        int64_t highest = 0;
        uint32_t size = 1;
        for (const Expression* value : values) {
            if (value->literal != Literal::Plain) size = std::max(size, value->type->scalarSize);
            lowest = std::min(lowest, value->integer);
            highest = std::max(highest, value->integer);
        }
        const Type* first = values[0]->type;
        const bool isDeclared = values[0]->literal == Literal::No && fits(lowest, *first) && fits(highest, *first);
        return isDeclared && first->scalarSize == size ? first : smallestType(types, lowest, highest, size);
    }
    if (all([](const Type& type) { return type.isNumber(); })) return types.real();
    if (all([](const Type& type) { return type.isString; })) return types.text();
    const Type* first = values[0]->type;
    if (first->isScalar() && all([&](const Type& type) { return &type == first; })) return first;
    if (all([](const Type& type) { return type.isInteger() || type.isAnyPointer() || type.isAnyArray(); }))
        return types.address();
    return checker.fail(span, "the values of this list have no common type")->type;
}

// Constants and memory-mapped variables can build on each other's addresses without end.
bool isShallow(const Expression& value, int levels) {
    const Expression* address = value.is(ExpressionKind::Variable) ? value.symbol->as<Variable>().address : nullptr;
    if (levels == 0 || (address != nullptr && !isShallow(*address, levels - 1))) return false;
    return std::ranges::all_of(value.operands, [&](const Expression* each) { return isShallow(*each, levels - 1); });
}

std::string hexadecimal(uint32_t value) {
    std::string digits;
    for (int shift = 28; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(value >> shift) & 15];
    return digits;
}

// FNV-1a.
uint32_t hashOf(std::string_view bytes) {
    uint32_t hash = 0x811c9dc5;
    for (const char each : bytes) hash = (hash ^ static_cast<uint8_t>(each)) * 0x01000193;
    return hash;
}

Variable& newData(Checker& checker, std::string_view name, Variable::Role role, const Type* type, Span span,
                  Scope* parent) {
    auto& data = checker.newSymbol<Variable>(name, span, parent);
    data.role = role;
    data.type = type;
    data.resolution = Progress::Done;
    return data;
}

Variable& newLiteral(Checker& checker, std::string_view stem, Variable::Role role, const Type* type, Span span) {
    Scope* scope = checker.context.scope;
    std::string name;
    do {
        name = std::string(stem) + "_" + std::to_string(++checker.literalCounts[scope]);
    } while (scope != nullptr && scope->byName.contains(name));
    return newData(checker, checker.keep(name), role, type, span, scope);
}

// Equal literals share their bytes, but an instance's text is its own, since programs write to it through the field.
const Expression* withOwnText(Checker& checker, const Expression* value) {
    if (value->is(ExpressionKind::Convert) || value->is(ExpressionKind::AddressOf)) {
        const Expression* inner = withOwnText(checker, value->operands[0]);
        if (inner == value->operands[0]) return value;
        Expression* outer = checker.copy(value);
        outer->operands[0] = inner;
        return outer;
    }

    if (!value->is(ExpressionKind::Variable)) return value;
    const auto& shared = value->symbol->as<Variable>();
    if (shared.role != Variable::Role::StringLiteral) return value;

    Variable& own = newLiteral(checker, "text", Variable::Role::StringLiteral, shared.type, value->span);
    own.bytes = shared.bytes;
    return checker.variable(own, value->span);
}

void fillFromText(Checker& checker, const Field& field, const Expression& text, Expressions& data) {
    const std::string& bytes = text.symbol->as<Variable>().bytes;
    if (text.type->length > field.type->length)
        checker.error(text.span, "the field " + inQuotes(field.name) + " has room for only " +
                                     counted(field.type->length, "character"));
    for (size_t i = 0; i < field.type->length; i++)
        data.push_back(checker.integer(i < bytes.size() ? bytes[i] : 0, field.type->element, text.span));
}

void fillArrayField(Checker& checker, const Field& field, const ast::Expression& written, Expressions& data) {
    const Type* element = field.type->element;
    if (isArrayLiteral(written)) {
        const Expressions values = checker.arrayElements(written, element);
        if (values.size() != field.type->length)
            checker.error(written.span, "the field " + inQuotes(field.name) + " has " +
                                            counted(field.type->length, "element") + ", but this gives " +
                                            counted(values.size(), "value"));
        for (const Expression* value : values) data.push_back(withOwnText(checker, value));
        return;
    }
    const Expression* text = checker.value(written);
    if (text->type->isString && element->isInteger() && element->scalarSize == 1)
        fillFromText(checker, field, *text, data);
    else if (!text->isError())
        checker.error(written.span, "the field " + inQuotes(field.name) + " needs a list of " + name(*element));
}

}  // namespace

bool isArrayLiteral(const ast::Expression& expression) {
    if (expression.kind != ast::ExpressionKind::Binary)
        return expression.kind == ast::ExpressionKind::Array || isRange(expression);
    if (expression.op == Operator::Add && !isArrayLiteral(*expression.operands[1])) return false;
    return (expression.op == Operator::Add || expression.op == Operator::Multiply) &&
           isArrayLiteral(*expression.operands[0]);
}

const Expression* Checker::checkText(const ast::Expression& literal) {
    const bool hasPrefix = !literal.text.empty() && literal.text != "default";
    const std::optional<Encoding> encoding = hasPrefix ? encodingNamed(literal.text) : optionsAt(literal.span).encoding;
    if (!encoding)
        return fail(literal.span, "unknown encoding " + inQuotes(literal.text) + "; there are " + encodingNames());
    const uint8_t newline = encodingNamed(machine.encoding) == Encoding::Petscii ? 13 : 10;
    std::string bytes;
    for (const char32_t character : literal.characters) {
        if (encode(character, *encoding, newline, bytes)) continue;
        const std::string shown = character < ' ' ? "" : inQuotes(toUtf8(character)) + " ";
        return fail(literal.span, "the character " + shown + "(U+" +
                                      hexadecimal(character).substr(character > 0xffff ? 2 : 4) +
                                      ") is not in this text's encoding");
    }
    if (literal.kind == ast::ExpressionKind::String) return stringLiteral(std::move(bytes), literal.span);
    if (bytes.size() != 1) return fail(literal.span, "this character does not fit in one byte");
    return integer(bytes[0], types.ubyte(), literal.span);
}

const Expression* Checker::stringLiteral(std::string characters, Span span) {
    const size_t longest = machine.pointerSize == 2 && !inLibrary(span) ? 255 : 32767;
    if (characters.size() > longest)
        return fail(span, "a string may have at most " + counted(longest, "character") + " on this machine");
    if (!canMakeValues(characters.size() / 32, span)) return faulty(span);
    const Type* type = types.string(static_cast<uint32_t>(characters.size()));
    characters += '\0';
    for (uint32_t hash = hashOf(characters);; hash++) {
        const std::string label = "string_" + hexadecimal(hash);
        const auto found = stringLiterals.find(label);
        if (found != stringLiterals.end()) {
            if (found->second->bytes == characters) return variable(*found->second, span);
            continue;
        }
        Variable& made = newData(*this, keep(label), Variable::Role::StringLiteral, type, span, nullptr);
        made.bytes = std::move(characters);
        stringLiterals[made.name] = &made;
        return variable(made, span);
    }
}

const Type* Checker::arrayType(const Type* element, int64_t length, bool isSplit, uint32_t columns, Span span) {
    if (element->isError()) return element;
    // The library's arrays may outgrow an index register.
    const int64_t bytes = machine.pointerSize == 2 && !inLibrary(span) ? 256 : 32768;
    const int64_t longest = isSplit ? bytes : bytes / element->scalarSize;
    if (length == 0) return fail(span, "an array needs at least one element")->type;
    if (length <= longest) return types.array(element, static_cast<uint32_t>(length), isSplit, columns);
    error(span, "an array of " + name(*element) + " may have at most " + counted(longest, "element") +
                    " on this machine, not " + std::to_string(length) + "; memory() reserves larger blocks");
    return types.error();
}

std::optional<uint32_t> Checker::literalLength(const ast::Expression& literal) {
    std::vector<Item> items;
    if (!canMakeValues(0, literal.span) || !flatten(*this, literal, items)) return std::nullopt;
    canMakeValues(items.size() / 8, literal.span);  // counting is cheap, but not free
    return items.size();
}

const Expression* Checker::staticValue(const Expression* value) {
    if (value->isError() || value->isConstant()) return value;
    if (!isShallow(*value, ast::kMaxNesting))
        return fail(value->span, "this address is built on others in more than " + counted(ast::kMaxNesting, "step"));
    if (const std::optional<int64_t> known = knownValue(*value)) return integer(*known, value->type, value->span);
    if (isStatic(*value)) return value;
    return fail(value->span, excerpt(value->span) + " is not a constant, and one is needed here");
}

Expressions Checker::arrayElements(const ast::Expression& literal, const Type*& element) {
    std::vector<Item> items;
    if (!canMakeValues(0, literal.span) || !flatten(*this, literal, items) ||
        !canMakeValues(items.size(), literal.span)) {
        element = types.error();
        return {};
    }
    const Visit visit(*this, context);
    context.needsConstant = true;
    const auto repeats = [&](size_t i, const Expressions& list) {
        return items[i].original != i && list[items[i].original]->isConstant();
    };
    Expressions values;
    for (size_t i = 0; i < items.size(); i++) {
        if (repeats(i, values))
            values.push_back(values[items[i].original]);
        else
            values.push_back(items[i].written != nullptr ? item(*items[i].written, element)
                                                         : number(items[i].value, items[i].span));
    }
    if (element == nullptr) element = inferElementType(*this, values, literal.span);
    for (size_t i = 0; i < items.size(); i++) {
        // A range runs through a byte's bit patterns, as in `byte[] all = 0 to 255`.
        const bool wraps = items[i].written == nullptr && element->isInteger() && !converts(values[i], element);
        if (repeats(i, values))
            values[i] = values[items[i].original];
        else
            values[i] = staticValue(wraps ? cast(values[i], element, items[i].span) : convert(values[i], element));
    }
    return values;
}

const Expression* Checker::arrayLiteral(const ast::Expression& literal, const Type* wanted) {
    const Type* element = wanted != nullptr ? wanted->element : nullptr;
    if (element != nullptr && wanted->is(TypeKind::Pointer) && element->is(TypeKind::Struct) &&
        literal.kind == ast::ExpressionKind::Array)
        return structLiteral(literal, wanted);
    if (wanted != nullptr && wanted->isError()) return faulty(literal.span);
    if (element != nullptr && (wanted->is(TypeKind::Distinct) || wanted == types.text() || !element->isScalar()))
        element = nullptr;
    Expressions values = arrayElements(literal, element);
    const Type* type = arrayType(element, static_cast<int64_t>(values.size()), false, 0, literal.span);
    if (type->isError() || std::ranges::any_of(values, &Expression::isError)) return faulty(literal.span);
    requireFloats(type, literal.span);
    Variable& data = newLiteral(*this, "list", Variable::Role::ArrayLiteral, type, literal.span);
    data.data = std::move(values);
    return variable(data, literal.span);
}

const Expression* Checker::structLiteral(const ast::Expression& literal, const Type* pointerType) {
    const Type* type = pointerType->element;
    sizeOfType(type);
    const std::vector<Field>& fields = type->symbol->as<Struct>().fields;
    const ast::Expressions items = listItems(literal.operands);
    if (!items.empty() && items.size() != fields.size())
        return fail(literal.span, "the struct " + name(*type) + " has " + counted(fields.size(), "field") +
                                      ", but this gives " + counted(items.size(), "value"));
    const Visit visit(*this, context);
    context.needsConstant = true;
    Variable& instance = newLiteral(*this, "instance", Variable::Role::StructInstance, type, literal.span);
    for (size_t i = 0; i < items.size(); i++) {
        if (fields[i].type->is(TypeKind::Array))
            fillArrayField(*this, fields[i], *items[i], instance.data);
        else
            instance.data.push_back(
                staticValue(convert(withOwnText(*this, item(*items[i], fields[i].type)), fields[i].type)));
    }
    return node(ExpressionKind::AddressOf, pointerType, literal.span, {variable(instance, literal.span)});
}

const Expression* Checker::memoryBlock(const ast::Expression& call, const ast::Expressions& arguments) {
    if (arguments.size() != 1 && arguments.size() != 3)
        return fail(call.span, "memory() takes a name, a size and an alignment, or only a name");
    if (arguments[0]->kind != ast::ExpressionKind::String || arguments[0]->characters.empty())
        return fail(arguments[0]->span, "the name of a memory block must be a string literal that is not empty");
    std::string label;
    for (const char32_t character : arguments[0]->characters) {
        const bool isPlain = character < 0x80 && (std::isalnum(static_cast<int>(character)) != 0 || character == '_');
        label += isPlain ? std::string(1, static_cast<char>(character)) : "_" + hexadecimal(character).substr(4);
    }
    if (!memoryBlocks.contains(label)) {
        const Type* unknown = types.array(types.ubyte(), 0, false);
        Variable& made = newData(*this, keep(label), Variable::Role::MemoryBlock, unknown, call.span, nullptr);
        memoryBlocks[made.name] = &made;
        newMemoryBlocks.push_back(&made);
    }
    Variable& block = *memoryBlocks[label];
    if (arguments.size() == 3) {
        const int64_t largest = machine.pointerSize == 2 ? 0xffff : INT32_MAX;
        const int64_t size = constantInRange(*arguments[1], "a memory block's size", 1, largest).value_or(1);
        const auto alignment = static_cast<uint32_t>(
            std::max<int64_t>(constantInRange(*arguments[2], "an alignment", 0, 0x10000).value_or(0), 1));
        if (block.type->length == 0) {
            block.type = types.array(types.ubyte(), static_cast<uint32_t>(size), false);
            block.alignment = alignment;
            block.span = call.span;
        } else if (block.type->length != size || block.alignment != alignment) {
            error(call.span, "the memory block " + inQuotes(label) + " has another size or alignment elsewhere")
                .note(block.span, "it is reserved here");
        }
    }
    return node(ExpressionKind::AddressOf, types.address(), call.span, {variable(block, call.span)});
}

}  // namespace poly8::sema
