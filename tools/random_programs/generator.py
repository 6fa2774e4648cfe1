"""Makes a whole program from a seed: its features, its globals, its subs, and a start that prints their results."""
from __future__ import annotations

import random
from collections.abc import Callable, Collection

from .expression_maker import NODE_FIELDS, POINTER_REACH, SHORTEST_ARRAY, SLAB_ELEMENTS, name, reference, with_literal
from .expressions import Element, Expression, Link, Literal, cast
from .feature import Feature
from .features.assembly import InlineAssembly
from .features.conditionals import Conditionals
from .features.constants import Constants
from .features.containers import Containers
from .features.enums import Enums
from .features.floats import Floats
from .features.handles import Handles
from .features.interrupts import Interrupts
from .features.library import Library
from .features.lost_addresses import LostAddresses
from .features.nested_subs import NestedSubs
from .features.operators import Fixed, Operators
from .features.placed_blocks import PlacedBlocks
from .features.receivers import Receivers
from .features.refs import Refs
from .features.slices import Slices
from .features.strings import Strings
from .features.structs import Structs
from .features.sub_parameters import SubParameters
from .features.sub_tables import SubTables
from .features.value_parameters import ValueParameters
from .features.wholes import Wholes
from .program import Outcome, Program
from .statements import Assign, For, Print, Statement
from .sub_maker import SubMaker
from .subs import Sub
from .values import FLOAT, LONG, UBYTE, UWORD, Invalid, Pointer, Variable


# The share of programs that use each feature, in percent.
FEATURES = {"interrupts": 35, "recursion": 80, "floats": 30, "strings": 25, "library": 15, "receivers": 25, "assembly": 25,
            "placed-blocks": 20, "sub-tables": 25, "lost-addresses": 15, "structs": 55, "refs": 45, "enums": 20,
            "constants": 25, "value-parameters": 20, "sub-parameters": 20, "conditionals": 15, "operators": 20, "fixed": 12,
            "large-arrays": 25, "slices": 25, "ulong": 30, "nested-subs": 30, "handles": 15, "containers": 12}
# Each of these brings the variables and the statements of wholes.py.
WITH_WHOLES = {"structs", "refs", "enums", "constants", "value-parameters", "operators", "fixed", "large-arrays", "slices",
               "handles"}


def features_of(seed: int, forced: Collection[str], without: Collection[str]) -> set[str]:
    """Leaving one out does not change which others a seed has."""
    chooser = random.Random(f"features/{seed}")
    chosen = {feature for feature, percent in FEATURES.items() if chooser.randrange(100) < percent} | {*forced}
    if "interrupts" in chosen:
        chosen.add("library")
    if "constants" in chosen:  # whose subs could not follow a pointer to a variable
        chosen.discard("handles")
    return chosen - {*without}


class Generator(SubMaker):
    def __init__(self, seed: str, features: set[str]) -> None:
        super().__init__(seed, "ulong" in features)
        has_handlers = "interrupts" in features
        self.interrupts = Interrupts(self) if has_handlers else None
        self.placed_blocks = PlacedBlocks(self)
        self.conditionals = Conditionals(self) if "conditionals" in features else None
        self.program.has_floats = bool(features & {"floats", "library"})

        # They declare in this order: types, then what the compiler may run, then the rest.
        has_large = "large-arrays" in features
        makers: dict[str, Feature | None] = {
            "handles": Handles(self), "enums": Enums(self), "fixed": Fixed(self),
            "structs": Structs(self, has_large, "value-parameters" in features),
            "operators": Operators(self), "wholes": Wholes(self, has_large), "slices": Slices(self),
            "constants": Constants(self, may_keep_statics=not has_handlers), "conditionals": self.conditionals,
            "floats": Floats(self), "strings": Strings(self), "library": Library(self), "receivers": Receivers(self),
            "assembly": InlineAssembly(self), "placed-blocks": self.placed_blocks, "sub-tables": SubTables(self, has_handlers),
            "lost-addresses": LostAddresses(self), "refs": Refs(self), "value-parameters": ValueParameters(self),
            "sub-parameters": SubParameters(self, "refs" in features), "nested-subs": NestedSubs(self),
            "containers": Containers(self)}
        wanted = features | {"wholes"} if features & WITH_WHOLES else features
        self.features = [maker for feature, maker in makers.items() if maker and feature in wanted]
        self.may_recurse = "recursion" in features
        self.is_small = has_handlers or self.chance(25)

    def declare_numbers_and_arrays(self) -> None:
        shared = self.shared
        for type in self.integers + self.random.choices(self.common_types, k=4):
            value = self.number(type)
            tag = " @shared" if self.chance(55) else ""
            shared.numbers.append(self.add_global("g", type, f"{type.name}{tag} NAME = {value}", value))
        for type in self.random.choices(self.common_types, k=self.random.randint(1, 4)):
            length = self.pick([4, 5, 8, 8, 12, 16, 40] + [256 * 8 // type.bits] * (not self.is_small))
            tag = " @nosplit" if type.bits == 16 and self.chance(35) else ""
            values = [self.number(type) if length <= 40 else 0 for _ in range(length)]
            pattern = f"{type.name}[{length}]{tag} NAME" + (f" = {values}" if length <= 40 else "")
            shared.arrays.append(self.add_global("table", type, pattern, values, length))

    def declare_pointers(self) -> None:
        shared = self.shared
        slab_types = self.random.choices([UBYTE, UBYTE, *self.common_types], k=self.pick([0, 1, 1, 2, 2]))
        if self.is_small:
            slab_types = [UBYTE] * (not self.interrupts and self.chance(50))
        for type in dict.fromkeys(slab_types):
            pattern = f'^^{type.name} NAME = memory("NAME", {SLAB_ELEMENTS * type.bits // 8}, 2)'
            self.slabs[type] = self.add_global("slab", type, pattern, Pointer([0] * SLAB_ELEMENTS, 0))
            shared.pointers.append(self.add_global("cursor", type, f"^^{type.name} NAME", None))

        if self.chance(45):
            fields = {each: 0 if each in NODE_FIELDS else None for each in [*NODE_FIELDS, "next"]}
            self.instances = [self.add_global("item", UWORD, "^^Node NAME = []", {**fields}) for _ in range(3)]
            shared.nodes.append(self.add_global("head", UWORD, "^^Node NAME", None))
        for type in self.random.choices(self.common_types, k=self.pick([0, 0, 2])):
            shared.boxes.append(self.add_global("crate", type, f"^^Box<{type.name}> NAME = []",
                                                {"first": 0, "items": [0] * SHORTEST_ARRAY}))

    def over_all(self, array: Variable, length: int, action: Callable[[Expression, Expression], Statement]) -> Statement:
        """A loop that does something to each element, given it and its index."""
        counter = self.local("i", UBYTE if length <= 256 else UWORD)
        element = Element(array.type, [reference(array), name(counter)])
        return For([Literal(UBYTE, [], 0), Literal(counter.type, [], length - 1)], [[action(element, name(counter))]], counter, 1)

    def prepare_pointers(self) -> list[Statement]:
        body: list[Statement] = []
        for slab, cursor in zip(self.slabs.values(), self.shared.pointers):
            body.append(self.over_all(slab, SLAB_ELEMENTS, lambda element, index: Assign(
                [element, cast(element.type, with_literal(index, "*", 2731))], [])))
            body.append(Assign([reference(cursor), reference(slab)], []))
        for item in self.instances:
            body.append(Assign([Link(UWORD, [reference(item)], "next"), reference(self.pick(self.instances))], []))
        return body + [Assign([reference(head), reference(self.instances[0])], []) for head in self.shared.nodes]

    def start(self, checksum: Variable) -> Sub:
        sub = self.sub = Sub("start", [], [])
        sub.body += self.prepare_pointers() + [each for feature in self.features for each in feature.prepare()]
        self.begin(sub)

        check = Print([name(checksum)], [])
        for _ in range(2 if self.interrupts else self.random.randint(2, 4)):
            body = self.block(2 if self.interrupts else 3) + self.use(self.pick(self.callable))
            body += filter(None, (feature.statement() for feature in self.features if self.chance(60)))
            sub.body += self.interrupts.stretch([*body, check]) if self.interrupts else [*body, check]

        # Show what is left in the variables.
        numbers = [cast(LONG, name(each)) if each.type is FLOAT else name(each) for each in self.scope.numbers]
        sub.body += [Print([each], []) for each in numbers if self.chance(60)]
        for array in [*self.shared.arrays, *self.slabs.values()]:
            sub.body.append(self.over_all(array, array.length or POINTER_REACH, lambda element, _: self.mix(element)))
        sub.body += [each for feature in self.features for each in feature.report()]
        sub.body += [check, Print([name(self.interrupts.spoiled)], [])] if self.interrupts else [check]
        return sub

    def make(self) -> Program:
        if self.chance(25):
            self.program.directives.append(f"%zeropage {self.pick(['basicsafe', 'basicsafe', 'full', 'dontuse'])}")
        checksum = Variable("check", UWORD, "uword check", is_global=True)
        self.program.globals.append(checksum)

        # First comes what a handler may share with the main program.
        value = self.number(UWORD)
        self.opaque = self.add_global("g", UWORD, f"uword @shared NAME = {value}", value)
        for feature in self.features:
            feature.declare_constants()
        if self.interrupts:
            self.interrupts.declare()

        self.is_pure, self.may_keep_statics = False, True
        self.declare_numbers_and_arrays()
        self.declare_pointers()
        for feature in self.features:
            feature.declare_variables()
        for _ in range(self.random.randint(1, 2 if self.interrupts else 4)):
            self.add(*self.one_of((12, lambda: self.plain_sub(False)), (5, lambda: self.plain_sub(True)),
                                  (1, self.overload), (5 * self.may_recurse, self.recursive_subs)))

        if self.placed_blocks in self.features:
            self.placed_blocks.place_subs()
        self.program.subs.append(self.start(checksum))
        if self.conditionals:
            self.conditionals.guard_declarations()
        return self.program


def generate(seed: int, forced: Collection[str] = (), without: Collection[str] = ()) -> tuple[Program, Outcome]:
    """The program for a seed, and what it does."""
    # Every attempt has the same features, or else those that are more often invalid would become rare.
    features = features_of(seed, forced, without)
    attempt = 0
    while True:
        program = Generator(f"{seed}/{attempt}", features).make()
        try:
            return program, program.run()
        except Invalid:
            attempt += 1
