"""The portable modules against Python's own answers, on seeded random input, on each kind of machine."""
import binascii
import fnmatch
import math
import random

from harness import ProgramTest

TARGETS = ("virtual", "virtual32", "c64", "qemu68k")


def words_of(source, count, alphabet="ab c"):
    return ["".join(source.choices(alphabet, k=source.randint(0, 6))) for _ in range(count)]


def numbers(source, count, bits):
    """Of every magnitude, and both extremes."""
    return [0, 2**bits - 1] + [source.getrandbits(source.randint(1, bits)) for _ in range(count - 2)]


def signed(value, bits):
    return value - (value >> bits - 1 << bits)


def repetitive(source, size):
    data = bytearray()
    while len(data) < size:
        kind = source.randrange(3)
        if kind == 0 or not data:
            data += source.randbytes(source.choice((1, 2, 5, 140)))
        elif kind == 1:
            data += bytes([source.choice((0, 7))]) * source.choice((2, 3, 40, 300))
        else:
            data += data[source.randrange(len(data)):][:source.choice((2, 9, 60))]
    return bytes(data[:size])


def longest_match(data, at, longest):
    """Gives its length and its distance."""
    def length(start):
        limit = min(longest, len(data) - at)
        return next((n for n in range(limit) if data[start + n] != data[at + n]), limit)
    return max(((length(start), at - start) for start in range(at)), default=(0, 0))


def pack_zx0(data):
    """The first format: bits and bytes share one stream, and a match's first length bit is in its offset byte."""
    packed, bit_place, free = bytearray(), 0, 0

    def bit(value):
        nonlocal bit_place, free
        if free == 0:
            bit_place, free = len(packed), 8
            packed.append(0)
        free -= 1
        packed[bit_place] |= value << free

    def gamma(value):
        return [part for digit in bin(value)[3:] for part in (0, int(digit))] + [1]

    def bits(values):
        for value in values:
            bit(value)

    at, start, last_distance = 0, 0, 1
    while start < len(data):
        length, distance = longest_match(data, at, 400)
        if length < 2 and at < len(data):
            at += 1
            continue
        if at > start:
            bits([0] * (start > 0) + gamma(at - start))
            packed += data[start:at]
        if at > start and distance == last_distance and length:
            bits([0] + gamma(length))
        elif length:
            bits([1] + gamma((distance - 1) // 128 + 1))
            packed.append(127 - (distance - 1) % 128 << 1 | gamma(length - 1)[0])
            bits(gamma(length - 1)[1:])
        start = at = at + length
        last_distance = distance
    bits([1] + gamma(256))
    return bytes(packed)


def pack_tscrunch(data, zeros=40):
    packed, at = bytearray([zeros - 1]), 0
    while at < len(data):
        length, distance = longest_match(data, at, 64)
        run = len(data[at:at + 64]) - len(data[at:at + 64].lstrip(data[at:at + 1]))
        if data[at:at + zeros] == bytes(zeros):
            token, length = [0x81], zeros
        elif run > 2:
            token, length = [0x81 | run - 1 << 1, data[at]], run
        elif length == 2 and distance < 95:
            token = [127 - distance]
        elif 2 < length <= 32 and distance < 256:
            token = [0x82 | length - 1 << 2, distance]
        elif length > 2:
            token = [0x80 | length - 1 >> 1 << 2, -distance & 255, -distance >> 8 & 127 | (length - 1 & 1) << 7]
        else:
            length = min(3, len(data) - at)
            token = [length, *data[at:at + length]]
        packed += bytes(token)
        at += length
    return bytes(packed) + b"\x20"


class PortableLibrary(ProgramTest):
    def setUp(self):
        super().setUp()
        self.source = random.Random(8)

    def assert_lines(self, modules, statements, expected, declarations="", data=""):
        imports = "".join(f"%import {module}\n" for module in ["textio", "fmt", *modules.split()])
        self.assert_prints(f"""{imports}main {{
    {declarations}
    sub put(T value) generic(T) {{
        fmt.show(value)
        txt.nl()
    }}
    sub start() {{
        {statements}
    }}
}}
{data}""", "".join(f"{str(line).lower() if isinstance(line, bool) else line}\n" for line in expected), TARGETS)

    def block_of(self, files):
        """Writes the files, and gives a block with a label at each."""
        for name, content in files.items():
            self.write(content, name)
        return "files {\n" + "".join(f'{name}:\n%asmbinary "{name}"\n' for name in files) + "}\n"

    def assert_function(self, modules, columns, cases):
        """`columns` maps a variable's declaration to its values. A case is an expression and its Python twin."""
        tables = [f"{name.split()[0]}[] all_{name.split()[1]} = {values}".replace("'", '"')
                  for name, values in columns.items()]
        loads = [f"{name.replace('str', '^^ubyte')} = all_{name.split()[1]}[i]" for name in columns]
        rows = list(zip(*columns.values()))
        body = "\n".join(loads + [f"put({expression})" for expression, _ in cases])
        self.assert_lines(modules, f"for i in 0 to {len(rows) - 1} {{\n{body}\n}}",
                          [twin(*row) for row in rows for _, twin in cases], "\n".join(tables))

    def test_words_to_text_and_back(self):
        self.assert_function("conv", {"uword n": numbers(self.source, 60, 16)}, [
            ("n", str), ("n as word", lambda n: signed(n, 16)), ("lsb(n) as byte", lambda n: signed(n & 255, 8)),
            ("conv.str_uw(n)", str), ("conv.str_uw0(n)", "{:05}".format), ("conv.str_uwhex(n)", "{:04x}".format),
            ("conv.str_uwbin(n)", "{:016b}".format), ("conv.str_w(n as word)", lambda n: signed(n, 16)),
            ("conv.str_ub(lsb(n))", lambda n: n & 255), ("conv.str_ub0(lsb(n))", lambda n: f"{n & 255:03}"),
            ("conv.str_b(lsb(n) as byte)", lambda n: signed(n & 255, 8)), ("conv.str2uword(conv.str_uw(n))", str),
            ("conv.str2word(conv.str_w(n as word))", lambda n: signed(n, 16)),
            ("conv.hex2uword(conv.str_uwhex(n))", str), ("conv.bin2uword(conv.str_uwbin(n))", str)])

    def test_longs_to_text_and_back(self):
        values = [n * self.source.choice((1, -1)) for n in numbers(self.source, 50, 31)]
        self.assert_function("conv", {"long n": values}, [
            ("n", str), ("conv.str_ulhex(n)", lambda n: f"{n & 0xffffffff:08x}"),
            ("conv.str2long(conv.str_l(n))", str), ("conv.hex2long(conv.str_ulhex(n))", str)])

    def test_integer_mathematics(self):
        columns = {"uword a": numbers(self.source, 60, 16), "uword b": numbers(self.source, 60, 16)[::-1]}
        self.assert_function("math", columns, [
            ("math.gcd(a, b)", math.gcd), ("math.diffw(a, b)", lambda a, b: abs(a - b)),
            ("math.diff(lsb(a), lsb(b))", lambda a, b: abs(a % 256 - b % 256)),
            ("math.mul32(a, b)", lambda a, b: signed(a * b, 32)), ("sqrt(a)", lambda a, b: math.isqrt(a)),
            ("math.log2w(a | 1)", lambda a, b: (a | 1).bit_length() - 1),
            ("math.lerpw(a, b, 0)", lambda a, b: a), ("math.lerpw(a, b, 65535)", lambda a, b: b)])

    def test_square_roots_beside_squares(self):
        self.assert_lines("", """for root in 1 to 255 {
            uword square = (root as uword) * root
            put(sqrt(square - 1))
            put(sqrt(square))
        }""", [n for root in range(1, 256) for n in (root - 1, root)])

    def test_decimal_arithmetic(self):
        columns = {name: [int(str(self.source.randrange(10**4)), 16) for _ in range(50)]
                   for name in ("uword a", "uword b")}

        def decimal(a, b, factor):
            return int(str((int(f"{a:x}") + factor * int(f"{b:x}")) % 10**4), 16)
        self.assert_function("bcd", columns, [("bcd.adduw(a, b)", lambda a, b: decimal(a, b, 1)),
                                              ("bcd.subuw(a, b)", lambda a, b: decimal(a, b, -1))])

    def test_string_searches(self):
        columns = {"str a": words_of(self.source, 80, "ab"), "str b": [w[:2] or "a" for w in words_of(self.source, 80, "ab")],
                   "str p": [w or "*" for w in words_of(self.source, 80, "ab?**")]}
        self.assert_function("strings", columns, [
            ("strings.length(a)", lambda a, b, p: len(a)), ("strings.compare(a, b)", lambda a, b, p: (a > b) - (a < b)),
            ("strings.startswith(a, b)", lambda a, b, p: a.startswith(b)),
            ("strings.endswith(a, b)", lambda a, b, p: a.endswith(b)),
            ("strings.findstr(a, b)", lambda a, b, p: a.find(b) & 255),
            ("strings.contains(a, 'b')", lambda a, b, p: "b" in a),
            ("strings.pattern_match(a, p)", lambda a, b, p: fnmatch.fnmatchcase(a, p))])

    def test_sorting(self):
        values = numbers(self.source, 120, 16)
        for routine in ("gnomesort", "shellsort"):
            self.assert_lines("sorting", f"""sorting.{routine}_uw(&words, len(words))
                sorting.{routine}_ub(&bytes, len(bytes))
                for w in words  put(w)
                for b in bytes  put(b)""", sorted(values) + sorted(n & 255 for n in values),
                f"uword[] @nosplit words = {values}\nubyte[] bytes = {[n & 255 for n in values]}")

    def test_checksums_and_decompression(self):
        plain = repetitive(self.source, 1500)
        files = {"plain": plain, "zx0": pack_zx0(plain), "tscrunch": pack_tscrunch(plain)}
        same = "put(sys.memcmp(output, &files.plain, 1500))\nsys.memset(output, 1500, 1)"
        self.assert_lines("math compression", f"""pointer output = memory("output", 1500, 0)
            pointer packed = memory("packed", 1600, 0)
            put(math.crc16(&files.plain, 1500, $ffff, 0))
            put(math.crc32(&files.plain, 1500))
            compression.decode_zx0(&files.zx0, output)
            {same}
            compression.decode_tscrunch(&files.tscrunch, output)
            {same}
            put(compression.encode_rle(&files.plain, 1500, packed, true) < 1500)
            void compression.decode_rle(packed, output, 1500)
            {same}""", [binascii.crc_hqx(plain, 0xffff), signed(binascii.crc32(plain), 32), 0, 0, True, 0],
            data=self.block_of(files))

    def test_decompression_of_whole_pages(self):
        """Literals, matches and runs of zeros whose lengths lie around 256, written from an odd address on."""
        noise = bytes(range(256))
        plain = noise + noise + bytes(256) + noise[::-1] + b"ab" + noise[::-1] + b"a" + noise[1:] + b"c" + bytes(257)
        crunched = pack_tscrunch(plain, 256)
        files = {"plain": plain, "zx0": pack_zx0(plain), "tscrunch": crunched, "singles": pack_tscrunch(plain, 1)}
        same = f"put(sys.memcmp(output, &files.plain, {len(plain)}))\nsys.memset(output, {len(plain)}, 1)"
        self.assert_lines("compression", f"""pointer output = memory("output", 1900, 256) + 77
            compression.decode_zx0(&files.zx0, output)
            {same}
            compression.decode_tscrunch(&files.tscrunch, output)
            {same}
            compression.decode_tscrunch(&files.singles, output)
            {same}""", [0, 0, 0],
            data=self.block_of(files))

    def test_tscrunch_in_place(self):
        """A run, and a literal that overlaps its copy. The last byte of the header follows them."""
        self.assert_prints("""%import textio
%import compression
main {
    ubyte[] area = [0, 0, 0, 0, 0, 0, 39, 9, $8b, 7, 5, 1, 2, 3, 4, 5, 32, 6]
    sub start() {
        area[4] = lsb(&area + 4)
        area[5] = msb(&area + 4)
        compression.decode_tscrunch_inplace(&area + 4)
        for each in area
            txt.print_ub(each)
    }
}""", "0000777777123459326", ("virtual", "c64"))
