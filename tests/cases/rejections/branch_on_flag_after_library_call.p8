%import math
main {
    sub start() {
        cx16.r0L -= 3
        math.rndseed(1, 2)
        if_vs cx16.r1++         ; error: overflow
    }
}
