; Only a library sub that keeps no state can be called for a constant.
%import math

main {
    const ROLL = math.randrange(6)    ; error: not a constant

    sub start() {
    }
}
