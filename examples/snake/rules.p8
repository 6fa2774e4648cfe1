; The rules of Snake. Nothing here knows a screen, a pad or a speaker, so it all runs on the virtual target.
%import algo
%import math

queues {
    ; Holds up to N values, and gives the oldest first.
    struct Queue generic(T, ubyte N) {
        ubyte first
        ubyte count
        T[N] items
    }

    ; A full queue ignores the value.
    sub put(ref Queue<T, N> queue, T value) generic(T, ubyte N) {
        if queue.count == N  return
        queue.items[(queue.first + queue.count) % N] = value
        queue.count++
    }

    sub take(ref Queue<T, N> queue) -> T generic(T, ubyte N) {
        T value = queue.items[queue.first]
        queue.first = (queue.first + 1) % N
        queue.count--
        return value
    }

    sub newest(const ref Queue<T, N> queue, T otherwise) -> T generic(T, ubyte N) {
        if queue.count == 0  return otherwise
        return queue.items[(queue.first + queue.count - 1) % N]
    }
}

rules {
    const ubyte WIDTH = 28
    const ubyte HEIGHT = 20
    const uword CELLS = 560
    const ubyte APPLES_PER_LEVEL = 8
    const ubyte GEM_STEPS = 30

    ; Opposite directions differ in bit 1.
    enum Direction { UP, RIGHT, DOWN, LEFT }
    const byte[] STEPS = [-WIDTH, 1, WIDTH, -1]

    ; What a cell holds, which is also the number of its picture in tiles.png.
    const ubyte EMPTY = 0
    const ubyte WALL = 1
    const ubyte APPLE = 2
    const ubyte GEM = 3
    const ubyte HEAD = 4      ; + direction
    const ubyte TAIL = 8      ; + direction
    const ubyte BODY = 16     ; + 4 * direction in + direction out

    enum Event { MOVED, ATE_APPLE, ATE_GEM, CLEARED, CRASHED }

    ubyte[CELLS] board
    queues.Queue<Direction, 2> turns    ; pressed, but not yet made
    queues.Queue<uword, 8> changes      ; cells that need drawing again
    Direction heading
    uword score
    ubyte level, lives, apples, growth, gem_steps
    uword head, tail, gem

    struct Box { ubyte left, top, width, height }

    ; The walls inside the border, in a row for each layout.
    const Box[4][4] WALLS = [
        [[], [], [], []],
        [[7, 5, 14, 1], [7, 14, 14, 1], [], []],
        [[9, 1, 1, 7], [18, 1, 1, 7], [9, 13, 1, 6], [18, 13, 1, 6]],
        [[5, 4, 6, 3], [17, 4, 6, 3], [5, 13, 6, 3], [17, 13, 6, 3]]]

    sub new_game() {
        score = 0
        level = 0
        lives = 3
        start_level()
    }

    sub start_level() {
        build([0, 0, WIDTH, HEIGHT], WALL)
        build([1, 1, WIDTH - 2, HEIGHT - 2], EMPTY)
        for ubyte wall in 0 to 3
            build(WALLS[level & 3][wall], WALL)
        tail = cell_at(3, 10)
        head = tail + 2
        heading = Direction::RIGHT
        board[tail] = TAIL + heading
        board[tail + 1] = BODY + 4 * heading + heading
        board[head] = HEAD + heading
        apples = 0
        growth = 0
        gem_steps = 0
        turns.count = 0
        void drop(APPLE)
        changes.count = 0
    }

    ; Turns wait their step, so two quick presses make a tight corner. The snake cannot turn back into itself.
    sub steer(Direction direction) {
        Direction last = queues.newest(turns, heading)
        if (direction ^ last) & 1 != 0  queues.put(turns, direction)
    }

    sub frames_per_step() -> ubyte {
        return 9 - min(level, 6)
    }

    ; After CLEARED or CRASHED, start_level comes next.
    sub advance() -> Event {
        Direction came = heading
        if turns.count != 0  heading = queues.take(turns)
        uword ahead = beside(head, heading)
        ubyte found = board[ahead]
        if found == WALL or (found >= HEAD and (ahead != tail or growth != 0)) {
            lives--
            return Event::CRASHED
        }
        set(head, BODY + 4 * came + heading)
        if growth == 0  pull_tail()  else  growth--
        head = ahead
        set(head, HEAD + heading)
        if found == GEM {
            score += 50
            gem_steps = 0
            return Event::ATE_GEM
        }
        if gem_steps != 0 {
            gem_steps--
            if gem_steps == 0  set(gem, EMPTY)
        }
        if found == APPLE  return eat_apple()
        return Event::MOVED
    }

    sub cell_at(ubyte x, ubyte y) -> uword {
        return (y as uword) * WIDTH + x
    }

    private sub eat_apple() -> Event {
        score += 10
        growth += 3
        apples++
        if apples == APPLES_PER_LEVEL {
            level++
            return Event::CLEARED
        }
        void drop(APPLE)
        if apples == APPLES_PER_LEVEL / 2 {
            gem = drop(GEM)
            gem_steps = GEM_STEPS
        }
        return Event::ATE_APPLE
    }

    private sub pull_tail() {
        uword next = beside(tail, board[tail] & 3)
        set(tail, EMPTY)
        tail = next
        set(tail, TAIL + (board[tail] & 3))
    }

    private sub beside(uword cell, ubyte direction) -> uword {
        return cell + (STEPS[direction] as uword)
    }

    ; Puts a thing on a random empty cell. A level ends long before the snake could fill the board.
    private sub drop(ubyte thing) -> uword {
        uword cell
        do cell = math.rndw() % CELLS  until board[cell] == EMPTY
        set(cell, thing)
        return cell
    }

    private sub set(uword cell, ubyte thing) {
        board[cell] = thing
        queues.put(changes, cell)
    }

    private sub build(Box box, ubyte thing) {
        repeat box.height {
            algo.fill(slice(board, cell_at(box.left, box.top), box.width), thing)
            box.top++
        }
    }
}
