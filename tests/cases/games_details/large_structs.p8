; expected from: working through the program
; Fields beyond the first 256 bytes of a struct, in a variable, behind a pointer, and in both layouts of an array.
%import fmt
%zeropage basicsafe

main {
    struct Level {
        ubyte id
        uword[300] heights
        long score
    }

    Level level
    Level[3] loose
    Level[2] @nosplit packed

    sub raised(Level given) -> Level {
        given.heights[-1] += 1000
        return given
    }

    sub start() {
        ubyte @shared i = 1
        uword @shared far = 299
        for uword n in 0 to 299  level.heights[n] = n * 3
        level.score = 70000
        loose[i] = level
        loose[i + 1] = raised(loose[i])
        packed[i] = loose[2]
        ^^Level pointed = &&packed[i]
        pointed.score++
        fmt.line(loose[i].heights[far])
        fmt.line(pointed.heights[far])
        fmt.line(pointed.heights[i + 199])
        fmt.line(packed[1].score)
        fmt.line(level == loose[i])
        fmt.line(pointed^^ in loose)
        swap(pointed^^, loose[i - 1])
        fmt.line(loose[0].score + pointed.score)
        fmt.line(1897 in loose[i - 1].heights)
        level = []
        fmt.line(level.heights[far])
        fmt.line(offsetof(Level.score))
        fmt.line(sizeof(loose))
    }
}
