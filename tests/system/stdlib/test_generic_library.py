"""The generic library on all three CPUs. Each program prints a trace of seeded random operations, and a model in
Python works out the same trace. Every collection runs with room for none, one and several values, and is filled and
emptied more than once."""
from __future__ import annotations

import random
import re
from collections import deque
from collections.abc import Iterator

from harness import ROOT, ProgramTest, execute
from harness.traces import RANGES, Draws, program, shown, wrapped

CAPACITIES = (0, 1, 5, 8)
STEPS = 120


class Collections(ProgramTest):
    def check_sequence(self, block: str, struct: str, add: str, remove: str, newest_first: bool) -> None:
        types = ("ubyte", "word", "long")
        declarations = f"""
    sub exercise(^^T storage, uword capacity) generic(T) {{
        ^^{block}.{struct}<T> subject = []
        {block}.init(subject, storage, capacity)
        for ubyte number in 0 to {STEPS - 1} {{
            if number == 95  {block}.clear(subject)
            var seen, any = {block}.peek(subject)
            pair(seen, any)
            if grows(number) {{
                fmt.line({block}.{add}(subject, (random() as long) * 9001 as T))
            }} else {{
                seen, any = {block}.{remove}(subject)
                pair(seen, any)
            }}
            fmt.line(subject.count)
        }}
    }}"""
        start = "".join(f'exercise<{name}>(memory("storage", 32, 2), {capacity})\n'
                        for name in types for capacity in CAPACITIES)

        def model() -> Iterator[str]:
            draws = Draws()
            for name in types:
                for capacity in CAPACITIES:
                    held: deque[int] = deque()
                    counts = set()
                    for step in range(STEPS):
                        if step == 95:
                            held.clear()
                        front = shown(held[0], True) if held else shown(0, False)
                        yield front
                        if draws.grows(step):
                            value = wrapped(draws.next() * 9001, name)
                            yield shown(len(held) < capacity)
                            if len(held) < capacity:
                                held.insert(0 if newest_first else len(held), value)
                        else:
                            yield front
                            if held:
                                held.popleft()
                        counts.add(len(held))
                        yield shown(len(held))
                    self.assertEqual(counts, set(range(capacity + 1)))

        self.assert_prints(program("collections", declarations, start), "".join(model()))

    def test_stack(self) -> None:
        self.check_sequence("lifo", "Stack", "push", "pop", newest_first=True)

    def test_ring(self) -> None:
        self.check_sequence("ring", "Ring", "put", "get", newest_first=False)

    def test_forms_with_their_own_storage(self) -> None:
        capacities = (1, 5, 255)
        declarations = f"""
    struct Shot {{
        word x
        ubyte power
    }}
    sub exercise() generic(ubyte N) {{
        collections.Stack<Shot, N> stack
        collections.Ring<Shot, N> queue
        collections.Pool<uword, N> objects
        Shot shot
        bool found
        ubyte index
        for ubyte number in 0 to {STEPS - 1} {{
            if number == 95 {{
                collections.clear(stack)
                collections.clear(queue)
                collections.clear(objects)
            }}
            bool adds = grows(number)
            repeat N / 8 + 1 {{
                if adds {{
                    shot = [random() as word, number]
                    found = collections.push(stack, shot)
                    assert_eq(collections.put(queue, shot), found)
                    index, found = collections.take(objects)
                }} else {{
                    shot, void = collections.pop(stack)
                    index = shot.power
                    shot, void = collections.get(queue)
                    found = collections.release(objects, lsb(random() % (N + $0001)))
                }}
            }}
            pair(index, found)
            fmt.line(shot.x)
            shot, found = collections.top(stack)
            pair(shot.x, found)
            shot, found = collections.front(queue)
            pair(shot.x, found)
            assert_eq(collections.count(stack), collections.count(queue))
            pair(collections.count(queue), collections.count(objects))
        }}
    }}"""

        def model() -> Iterator[str]:
            draws = Draws()
            for capacity in capacities:
                counts = set()
                for step in range(STEPS):
                    if step in (0, 95):
                        stack, queue, free = [], [], list(range(capacity))
                    adds = draws.grows(step)
                    for _ in range(capacity // 8 + 1):
                        if adds:
                            shot = (wrapped(draws.next(), "word"), step)
                            stack, queue = [*stack, shot][:capacity], [*queue, shot][:capacity]
                            index, found = (free.pop(0), True) if free else (capacity, False)
                        else:
                            index, shot = (stack.pop()[1], queue.pop(0)) if stack else (0, (0, 0))
                            given = draws.next() % (capacity + 1)
                            found = given < capacity and given not in free
                            free = [given, *free] if found else free
                    counts.add(len(queue))
                    yield shown(index, found) + shown(shot[0])
                    yield shown(stack[-1][0], True) + shown(queue[0][0], True) if stack else 2 * shown(0, False)
                    yield shown(len(queue), capacity - len(free))
                self.assertLessEqual({0, capacity}, counts)

        start = "".join(f"exercise<{capacity}>()\n" for capacity in capacities)
        self.assert_prints(program("collections", declarations, start), "".join(model()))

    def test_pool(self) -> None:
        declarations = f"""
    struct Shot {{
        uword mark
        ubyte[3] rest
    }}
    uword[8] @nosplit links
    sub exercise(uword capacity) {{
        ^^Shot shots = memory("shots", 10 * sizeof(Shot), 2) + sizeof(Shot)
        ^^pool.Pool<Shot> subject = []
        pool.init(subject, shots, links, capacity)
        for ubyte number in 0 to {STEPS - 1} {{
            if number == 95  pool.clear(subject)
            if grows(number) {{
                ^^Shot shot = pool.take(subject)
                if shot == 0
                    fmt.line("none")
                else
                    fmt.line(((shot as pointer) - (shots as pointer)) / sizeof(Shot) as ubyte)
            }} else {{
                fmt.line(pool.release(subject, shots + random() % 9))
            }}
            pair(pool.release(subject, shots - 1) or pool.release(subject, (shots as pointer) + 1)
                 or pool.release(subject, 0), subject.count)
        }}
    }}"""

        def model() -> Iterator[str]:
            draws = Draws()
            for capacity in CAPACITIES:
                for step in range(STEPS):
                    if step in (0, 95):
                        free = list(range(capacity))
                    if draws.grows(step):
                        yield shown(free.pop(0) if free else "none")
                    else:
                        index = draws.next() % 9
                        is_out = index < capacity and index not in free
                        free = [index, *free] if is_out else free
                        yield shown(is_out)
                    yield shown(False, capacity - len(free))

        start = "".join(f"exercise({capacity})\n" for capacity in CAPACITIES)
        self.assert_prints(program("collections", declarations, start), "".join(model()))

    def test_hash_map(self) -> None:
        keys = {"ubyte": [0, 8, 16, 5, 10, 15, 7, 4, 255, 39, 40], "word": [-1, 0, 256, 512, -256, 5, 10, 7, 15, 8, 4],
                "long": [0, 65536, -65536, 70000, -1, 5, 10, 15, 7, 8, 16],
                "ulong": [0, 65536, 2**32 - 1, 2**31, 70000, 5, 10, 15, 7, 8, 16],
                "str": ['""', *(f'"{word}"' for word in "a i q ab ba abc ant bee cat dog".split())]}
        declarations = "".join(f"    {name}[] {name}_keys = [{', '.join(map(str, values))}]\n"
                               for name, values in keys.items()) + f"""
    bool[8] used
    long[8] values
    sub exercise(K[] keys, uword capacity) generic(K) {{
        ^^hashmap.Map<K, long> subject = []
        hashmap.init(subject, memory("keys", 32, 2), values, used, capacity)
        for ubyte number in 0 to {STEPS - 1} {{
            if number == 95  hashmap.clear(subject)
            K key = keys[random() % len(keys)]
            if grows(number)
                fmt.line(hashmap.put(subject, key, random()  as long))
            else
                fmt.line(hashmap.remove(subject, key))
            var value, found = hashmap.get(subject, keys[random() % len(keys)])
            pair(value, found)
            for each in keys
                fmt.show(hashmap.contains(subject, each) as ubyte)
            pair("", subject.count)
        }}
    }}"""

        def model() -> Iterator[str]:
            draws = Draws()
            for _ in keys:
                for capacity in CAPACITIES:
                    held: dict[int, int] = {}
                    for step in range(STEPS):
                        if step == 95:
                            held.clear()
                        key = draws.next() % 11
                        if draws.grows(step):
                            value, fits = draws.next(), key in held or len(held) < capacity
                            held.update({key: value} if fits else {})
                            yield shown(fits)
                        else:
                            yield shown(held.pop(key, None) is not None)
                        key = draws.next() % 11
                        yield shown(held.get(key, 0), key in held)
                        yield shown("".join(str(int(each in held)) for each in range(11)), len(held))

        start = "".join(f"exercise({name}_keys, {capacity})\n" for name in keys for capacity in CAPACITIES)
        self.assert_prints(program("collections", declarations, start), "".join(model()))


class Algorithms(ProgramTest):
    EXERCISE = """
    sub exercise(T[] values, T[] spare, T wanted) generic(T) {
        pair(algo.minimum(values), algo.maximum(values))
        var index, found = algo.find(values, wanted)
        pair(index, found)
        algo.reverse(values)
        fmt.line(values)
        algo.fill(spare, wanted)
        pair(algo.copy(values, spare), spare)
        algo.sort(values)
        fmt.line(values)
        index, found = algo.binary_search(values, wanted)
        pair(index, found)
    }
"""

    @staticmethod
    def model(values: list, wanted: object) -> str:
        ordered, copied = sorted(values), values[::-1][:3]
        return (shown(min(values), max(values))
                + shown(values.index(wanted) if wanted in values else len(values), wanted in values)
                + shown(values[::-1]) + shown(len(copied), copied + [wanted] * (3 - len(copied))) + shown(ordered)
                + shown(sum(value < wanted for value in values), wanted in values))

    def test_integers(self) -> None:
        draws = random.Random(5)
        declarations, start, expected = self.EXERCISE, "", ""
        for name, (low, high) in RANGES.items():
            declarations += f"    {name}[3] spare_{name}\n"
            for length in (1, 2, 7, 64, {"ubyte": 256, "word": 256, "uword": 300}.get(name, 33)):
                choices = [low, high, *(draws.randint(low, high) for _ in range(length))]
                values, wanted = draws.choices(choices, k=length), draws.choice(choices)
                array = f"{name}_{length}"
                declarations += f"    {name}[] {'@nosplit' * (length == 7 and 'word' in name)} {array} = {values}\n"
                start += f"fmt.line(algo.sum({array}))\nexercise({array}, spare_{name}, {wanted})\n"
                expected += shown(wrapped(sum(values), name)) + self.model(values, wanted)
        self.assert_prints(program("algo", declarations, start), expected)

    def test_strings_and_structs(self) -> None:
        words = ["pear", "", "apple", "app", "quince", "fig", "apple"]
        declarations = self.EXERCISE + f"""
    str[] words = {str(words).replace("'", '"')}
    str[3] spare_words
    struct Job {{ ubyte priority }}
    ^^Job[] jobs = [[7], [2], [9], [4]]
    ^^Job[3] spare_jobs
    case algo.before(^^Job left, ^^Job right) -> bool {{ return left.priority < right.priority }}
    case algo.equal(^^Job left, ^^Job right) -> bool {{ return left.priority == right.priority }}
    case fmt.show(^^Job job) {{ fmt.show(job.priority) }}"""
        start = 'str fig = "fig"\nexercise(words, spare_words, fig)\nexercise(jobs, spare_jobs, ^^Job : [5])'
        self.assert_prints(program("algo", declarations, start), self.model(words, "fig") + self.model([7, 2, 9, 4], 5))

    def test_a_types_own_operators_serve_in_every_layout(self) -> None:
        numbers = [7, -2, 900, 4, -300, 0]
        structs = [[number, number % 5] for number in numbers]
        declarations = self.EXERCISE + f"""
    struct Job {{
        word priority
        ubyte owner
    }}
    case <(Job left, Job right) -> bool {{ return left.priority < right.priority }}
    case fmt.show(Job job) {{ fmt.show(job.priority) }}
    Job[] jobs = {structs}
    Job[] @nosplit packed = {structs}
    Job[] more = {structs}
    Job[3] spare_jobs

    ; The cases of algo come before the operators.
    type rank = ubyte
    case <(rank left, rank right) -> bool {{ return (left as ubyte) > (right as ubyte) }}
    case algo.before(rank left, rank right) -> bool {{ return right < left }}
    case fmt.show(rank value) {{ fmt.show(value as ubyte) }}
    rank[] ranks = [3 as rank, 1 as rank, 2 as rank]
    rank[3] spare_ranks

    enum Suit {{ CLUBS, HEARTS, SPADES = 200 }}
    Suit[] suits = [Suit::SPADES, Suit::CLUBS, Suit::SPADES, Suit::HEARTS]
    Suit[3] spare_suits"""
        start = """exercise(jobs, spare_jobs, [4, 4])
        exercise(packed, spare_jobs, [5, 0])
        exercise(slice(more, 1, 4), spare_jobs, [7, 2])
        exercise(ranks, spare_ranks, 2 as rank)
        exercise(suits, spare_suits, Suit::HEARTS)
        uword total = algo.sum(suits)
        pair(total, algo.sum(suits))"""
        expected = (self.model(numbers, 4) + self.model(numbers, 5) + self.model(numbers[1:5], 7)
                    + self.model([3, 1, 2], 2) + self.model([200, 0, 200, 1], 1) + "401 145\n")
        self.assert_prints(program("algo", declarations, start), expected)

    def test_sub_parameters_and_constant_data(self) -> None:
        declarations = """
    struct Wave {
        ubyte count
        word speed
    }
    const Wave[] WAVES = [[4, 256], [9, -900], [2, 70], [6, -5]]
    Wave[4] waves
    sub is_larger(Wave left, Wave right) -> bool { return left.count > right.count }
    sub goes_left(Wave wave) -> bool { return wave.speed < 0 }
    case fmt.show(Wave wave) { fmt.show(wave.count) }"""
        start = """pair(algo.copy(WAVES, waves), algo.count_if(WAVES, goes_left))
        algo.sort_by(waves, is_larger)
        fmt.line(waves)
        var index, found = algo.find_if(WAVES, goes_left)
        pair(index, found)
        index, found = algo.find_if(slice(waves, 2, 2), goes_left)
        pair(index, found)
        index, found = algo.find(WAVES, [2, 70])
        pair(index, found)"""
        self.assert_prints(program("algo", declarations, start), "4 2\n[9, 6, 4, 2]\n1 true\n2 false\n2 true\n")

    def test_copy_between_slices_that_overlap(self) -> None:
        declarations = "    case fmt.show(Job job) { fmt.show(job.priority) }\n    struct Job { word priority }\n"
        start = ""
        for number, kind in enumerate(("ubyte[]", "word[]", "word[] @nosplit", "Job[]", "Job[] @nosplit")):
            name = f"row{number}"
            declarations += f"    {kind} {name} = [{'[n]' if 'Job' in kind else 'n'} for n in 1 to 5]\n"
            for source, target in ((0, 1), (2, 1)):
                start += f"pair(algo.copy(slice({name}, {source}, 3), slice({name}, {target}, 4)), {name})\n"
        self.assert_prints(program("algo", declarations, start), "3 [1, 1, 2, 3, 5]\n3 [1, 2, 3, 5, 5]\n" * 5)

    def test_no_elements(self) -> None:
        start = """str nothing = ""
        algo.sort(nothing)
        algo.reverse(nothing)
        algo.fill(nothing, 1)
        var index, found = algo.find(nothing, 0)
        pair(index, found)
        index, found = algo.binary_search(nothing, 0)
        pair(index, found)
        pair(algo.sum(nothing), algo.copy(nothing, nothing))
        fmt.line(nothing[0])"""
        self.assert_prints(program("algo", "", start), "0 false\n0 false\n0 0\n0\n")


class Show(ProgramTest):
    def test_every_built_in_type(self) -> None:
        start = """fmt.line(255)
        fmt.line(-128)
        fmt.line(65535)
        fmt.line(-32768)
        fmt.line(-2147483648)
        fmt.line(4294967295)
        fmt.line(1.5)
        fmt.line("text")
        fmt.line([true, false])
        fmt.line(["one"])
        fmt.line([1.25, -2.0])
        fmt.labelled("words", [1000, -1])"""
        expected = "255\n-128\n65535\n-32768\n-2147483648\n4294967295\n1.5\ntext\n[true, false]\n[one]\n[1.25, -2]\n"
        self.assert_prints(program("floats", "", start), expected + "words: [1000, -1]\n")

    def test_ulongs_at_each_billion(self) -> None:
        values = [0, 2**31 - 1, 2**31, *(billions * 10**9 - less for billions in range(1, 5) for less in (0, 1))]
        self.assert_prints(program("", f"    ulong[] values = {values}", "fmt.line(values)"), shown(values))

    def test_a_pointer_has_the_machines_width(self) -> None:
        text = program("", "", "fmt.line($1234 as pointer)")
        self.assert_prints(text, "$1234\n", targets=("virtual", "c64"))
        self.assert_prints(text, "$00001234\n", targets=("qemu68k",))


class Cost(ProgramTest):
    def cycles(self, name: str, target: str) -> int:
        run = self.succeeds(execute(ROOT / "tests/bench/pairs" / name, target, "-O2", "--no-checks", "--cycles"))
        return int(re.findall(r"(\d+) cycles", run.errors)[-1])

    def test_abstractions_take_the_cycles_of_plain_code(self) -> None:
        for benchmark in ("call", "addition"):
            for target in ("c64", "qemu68k"):
                with self.subTest(benchmark=benchmark, target=target):
                    self.assertEqual(self.cycles(f"{benchmark}_generic.p8", target),
                                     self.cycles(f"{benchmark}_plain.p8", target))
