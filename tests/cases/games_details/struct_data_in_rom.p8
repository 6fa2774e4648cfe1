; targets: virtual c64 qemu68k nes megadrive c64-crt
; expected from: working through the program
; In a cartridge, initialized structs are copied to RAM and can be changed, while constant ones are read where they lie.
%import fmt

main {
    struct Vec { word x, y }
    struct Actor {
        Vec at
        str name
        ubyte[2] laps
    }

    const Actor[] SPAWNS = [[[8, -8], "bat", [1, 2]], [[300, 9], "rat", [3, 4]]]
    Actor hero = SPAWNS[1]
    Actor[] actors = [SPAWNS[0], []]
    Actor[] @nosplit packed = [[], [[5, 6], "cat", [7, 8]]]
    ubyte[300] map = [lsb(n / 2) for n in 0 to 299]

    sub start() {
        ubyte @shared i = 1
        uword @shared far = 299
        hero.at.x++
        actors[i] = SPAWNS[i]
        actors[i - 1].laps[i] += 10
        swap(packed[i], actors[i])
        map[far]++
        fmt.line(hero.at.x)
        fmt.line(actors[i - 1].laps[i])
        fmt.line(actors[i].name)
        fmt.line(packed[i] == SPAWNS[i])
        fmt.line(map[far])
    }
}
