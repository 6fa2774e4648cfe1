; expected from: the rules for enum types, worked through
; Enum values in fields, choices, lists, pointers and generics, and as numbers.
%import fmt
%zeropage basicsafe

main {
    enum State { WALK, WAIT, HOP }
    enum Slope { DOWN = -1, FLAT, UP }
    enum Prize { NONE, CROWN = 5000, WORLD = 100000 }

    struct Actor {
        State state
        Slope slope
    }

    const State FIRST = State::WAIT
    const NUMBER = State::HOP
    ubyte[FIRST] one
    State[] order = [State::HOP, FIRST, State::WALK]
    Actor[] actors = [[State::HOP, Slope::DOWN], [State::WALK, Slope::UP]]
    bool @shared yes = true

    overload kind(T value) -> str generic(T)
    case kind(ubyte value) -> str { return "number" }
    case kind(State value) -> str { return "state" }

    sub second(T a, T b) -> T generic(T) { return b }

    sub cost(State state) -> ubyte {
        when state {
            State::WALK to State::WAIT -> return 10
            2 -> return 20
        }
    }

    sub start() {
        State state
        fmt.line(kind(state))
        fmt.line(kind(FIRST))
        fmt.line(kind(NUMBER))
        fmt.line(kind(+state))
        fmt.line(kind(if yes then state else State::HOP))
        fmt.line(kind(if yes then state else 7))
        fmt.line(kind(if yes then State::WALK else State::HOP))
        fmt.line(kind(second(state, if yes then State::WALK else State::HOP)))
        fmt.line(kind(max(state, State::WAIT)))
        fmt.line(kind(max(state, 1)))

        state = if not yes then State::WALK else if yes then State::HOP else FIRST
        assert_eq(state, State::HOP)
        assert_eq(cost(state) + cost(FIRST), 30)
        assert(state == 2 and state != State::WALK and state > FIRST)
        assert(state in order and 1 in order and State::WALK in order)
        assert(state in [State::HOP, 7] and state in State::WAIT to State::HOP)
        assert_eq(order[state], State::WALK)
        assert_eq(mkword(state, FIRST), 513)
        assert_eq(len(one) + sizeof(State) + sizeof(Prize), 6)

        word height = actors[0].slope
        assert_eq(height * 3 - actors[1].slope, -4)
        assert_eq(-actors[0].slope, 1)
        Prize prize = Prize::WORLD
        assert_eq(prize / Prize::CROWN, 20)

        ^^State where = &&state
        where^^ = 200 as State
        assert_eq(state as word, 200)
        swap(state, order[0])
        repeat state  fmt.line(order)
    }
}
