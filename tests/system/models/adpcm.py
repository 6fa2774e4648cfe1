"""IMA ADPCM as WAV files hold it (format tag 0x11), and the sound that tests/unit/stdlib/programs/x16_adpcm.p8 makes."""
import struct

STEPS = [7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
         118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
         1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
         6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
         32767]
INDEX_CHANGES = [-1, -1, -1, -1, 2, 4, 6, 8]


def channel(header: bytes, codes: bytes) -> list[int]:
    """The header holds the first sample and an index into STEPS. Each byte has two codes, the low one first."""
    sample, index = struct.unpack("<hBx", header)
    samples = [sample]
    for code in (nibble for byte in codes for nibble in (byte & 15, byte >> 4)):
        # A code is a sign and three bits, worth a step, a half and a quarter. An eighth is always added.
        step = STEPS[index]
        difference = (step >> 3) + sum(step >> 2 - bit for bit in range(3) if code >> bit & 1)
        sample = max(-32768, min(32767, sample - difference if code & 8 else sample + difference))
        index = max(0, min(len(STEPS) - 1, index + INDEX_CHANGES[code & 7]))
        samples.append(sample)
    return samples


def decode(block: bytes, channels: int) -> list[int]:
    """The channels take turns with four bytes each, beginning with their headers. Their samples take turns too."""
    words = [block[at:at + 4] for at in range(0, len(block), 4)]
    shares = [words[number::channels] for number in range(channels)]
    decoded = [channel(header, b"".join(codes)) for header, *codes in shares]
    return [sample for frame in zip(*decoded) for sample in frame]


def three_blocks() -> str:
    quiet = bytes(index * 37 & 0xbb for index in range(256))
    stereo = quiet[:6] + bytes([60]) + quiet[7:]
    clipping = bytes(index * 37 % 256 for index in range(256))
    samples = decode(quiet, 1) + decode(stereo, 2) + decode(clipping, 1)

    # The line in which unit_stdlib sums up all that reached VERA's audio buffer.
    sound = struct.pack(f"<{len(samples)}h", *samples)
    hashed = 0
    for byte in sound:
        hashed = (hashed * 31 + byte) % 2**32
    return f"{len(sound)} bytes of sound, hash {hashed}"
