// Gives each field of a struct variable a symbol of its own, if nothing can tell. From here on the struct costs what
// its fields would as variables: each may become an SSA value, go to zero page, be aligned, or be dropped.
//
//     variable main.hero size 3                variable main.hero.timer size 1
//     store [main.hero+1] %0           ->      variable main.hero.x size 2
//                                              store [main.hero.x] %0
//
// A *piece* is a scalar field, at any depth, or a field that is an array. A struct stays whole if the program takes its
// address or that of a part, if assembly names it, or if a loop copies it. That is known only when all is lowered.
#include <algorithm>
#include <map>

#include "backends/ir/edit.hpp"
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

// More symbols than this for one variable would only clutter a listing.
constexpr uint32_t kMostPieces = 64;

struct Piece {
    uint32_t offset = 0;
    const sema::Type* type = nullptr;
    SymbolId symbol = SymbolId::None;
};

using Pieces = std::vector<Piece>;  // by rising offset

const Piece& pieceAt(const Pieces& pieces, int64_t offset) {
    return *std::prev(std::ranges::upper_bound(pieces.begin() + 1, pieces.end(), offset, {}, &Piece::offset));
}

class Scatterer {
public:
    explicit Scatterer(Lowering& shared) : lowering(shared), module(shared.module) {}

    void run() {
        for (const auto& [declared, id] : lowering.variables)
            if (!scattered.contains(id) && mayScatter(*declared, id)) scatter(*declared, id);
        if (scattered.empty()) return;

        std::vector<LoweredVariable> variables;
        for (const LoweredVariable& each : lowering.variables) {
            if (!scattered.contains(each.symbol)) variables.push_back(each);
            for (const Piece& piece : piecesOf(each.symbol)) variables.push_back({each.declared, piece.symbol});
        }
        lowering.variables = std::move(variables);

        for (const FunctionId id : module.functionIds()) replaceLocals(id);
        for (const FunctionId id : module.functionIds()) redirectUses(id);
    }

private:
    bool mayScatter(const sema::Variable& declared, SymbolId id) {
        using Role = sema::Variable::Role;
        const bool isOrdinary = declared.role == Role::Declared || declared.role == Role::Parameter;
        if (!declared.type->is(sema::TypeKind::Struct) || !isOrdinary || declared.isConstant) return false;

        const ir::Symbol& symbol = module[id];
        const bool hasKnownPlace = symbol.is(ir::Exposed | ir::Keep) || declared.alignment > 1;
        const uint32_t columns = lowering.shapes.columnCount(*declared.type);
        return !hasKnownPlace && !lowering.staysWhole.contains(id) && columns != 0 && columns <= kMostPieces;
    }

    std::span<const Piece> piecesOf(SymbolId whole) const {
        const auto found = scattered.find(whole);
        return found == scattered.end() ? std::span<const Piece>() : found->second;
    }

    void scatter(const sema::Variable& declared, SymbolId whole) {
        addPieces(whole, *declared.type, 0, "");
        for (const Piece& piece : scattered[whole])
            if (piece.type->isScalar() && !declared.isDirty) mayBeAutomatic.insert(piece.symbol);

        module[whole].removed = true;
        module[whole].initial.clear();
        module[whole].relocations.clear();
    }

    void addPieces(SymbolId whole, const sema::Type& type, uint32_t offset, const std::string& path) {
        if (type.is(sema::TypeKind::Struct)) {
            for (const sema::Field& field : fieldsOf(type))
                addPieces(whole, *field.type, offset + field.offset, path + "." + std::string(field.name));
            return;
        }

        ir::Symbol piece = module[whole];
        piece.assemblyName = lowering.uniqueName(piece.scope, shortName(piece) + path);
        piece.name += path;
        piece.size = sema::sizeOf(type);
        if (mayBeOdd(type)) piece.alignment = 1;
        keepDataOf(piece, offset);
        scattered[whole].push_back({offset, &type, module.add(std::move(piece))});
    }

    // Cuts the whole struct's initial data down to the piece's.
    static void keepDataOf(ir::Symbol& piece, uint32_t offset) {
        if (piece.initial.empty()) return;
        piece.initial = std::vector(piece.initial.begin() + offset, piece.initial.begin() + offset + piece.size);

        for (ir::Relocation& relocation : piece.relocations) relocation.offset -= offset;
        std::erase_if(piece.relocations, [&](const ir::Relocation& each) { return each.offset >= piece.size; });

        const auto isZero = [](uint8_t byte) { return byte == 0; };
        if (piece.relocations.empty() && std::ranges::all_of(piece.initial, isZero)) piece.initial.clear();
    }

    void replaceLocals(FunctionId id) {
        std::vector<Local> locals;
        for (const Local& local : lowering.routine(id).locals) {
            if (!scattered.contains(local.symbol)) locals.push_back(local);
            for (const Piece& piece : piecesOf(local.symbol)) {
                locals.push_back({.symbol = piece.symbol, .type = lowering.typeOf(*piece.type)});
                if (mayBeAutomatic.contains(piece.symbol)) module[piece.symbol].traits |= ir::Automatic;
            }
        }
        lowering.routine(id).locals = std::move(locals);
    }

    void redirectUses(FunctionId id) {
        ir::Function& function = module[id];
        std::vector<ValueId> replacements(function.values.size(), ValueId::None);
        for (size_t at = 0; at < replacements.size(); ++at) {
            const auto found = scattered.find(function.values[at].symbol);
            if (found == scattered.end()) continue;

            ir::Instruction& use = function.values[at];
            const Piece& piece = pieceAt(found->second, use.immediate);

            // As for any variable, one that another sub uses must stay in memory.
            if (module[piece.symbol].owner != id) module[piece.symbol].traits &= ~ir::Automatic;

            // Only an array field that is passed to an array parameter has its address here.
            if (use.op == Op::Address)
                replacements[at] = function.address(module.pointerType(), piece.symbol, use.immediate - piece.offset);
            else
                redirectAccess(function, use, piece);
        }
        ir::replaceUses(function, replacements);
    }

    // A piece starts at an even address, which it may not have done in the packed struct.
    static void redirectAccess(const ir::Function& function, ir::Instruction& access, const Piece& piece) {
        access.symbol = piece.symbol;
        access.immediate -= piece.offset;
        if (piece.offset % 2 == 0) return;

        const sema::Type& scalar = piece.type->isScalar() ? *piece.type : *piece.type->element;
        const Type type = access.op == Op::Load ? access.type : function[access.operands[ir::kStored]].type;
        const bool isWholeScalar = scalar.isScalar() && type != Type::I8;
        access.flags = isWholeScalar ? access.flags | ir::Aligned : access.flags & ~ir::Aligned;
    }

    Lowering& lowering;
    ir::Module& module;
    std::map<SymbolId, Pieces> scattered;
    std::set<SymbolId> mayBeAutomatic;
};

}  // namespace

void scatterStructs(Lowering& lowering) { Scatterer(lowering).run(); }

}  // namespace poly8::lower
