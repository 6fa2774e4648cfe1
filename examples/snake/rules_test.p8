; poly8 test examples/snake/rules_test.p8
%import rules

tests {
    sub count(ubyte first, ubyte last) -> uword {
        uword found
        for thing in rules.board {
            if thing in first to last  found++
        }
        return found
    }

    sub length() -> uword {
        return count(rules.HEAD, 255)
    }

    sub clear_apples() {
        for ref thing in rules.board {
            if thing == rules.APPLE  thing = rules.EMPTY
        }
    }

    sub begin() {
        rules.new_game()
        clear_apples()
    }

    sub eat(ubyte thing) -> rules.Event {
        clear_apples()
        rules.board[rules.head + 1] = thing
        return rules.advance()
    }

    sub go(rules.Direction direction) -> rules.Event {
        rules.steer(direction)
        return rules.advance()
    }

    sub test_a_game_starts_with_a_short_snake_and_one_apple() {
        rules.new_game()
        assert_eq(length(), 3)
        assert_eq(count(rules.APPLE, rules.APPLE), 1)
        assert_eq(count(rules.WALL, rules.WALL), 92)
    }

    sub test_a_step_keeps_the_length_and_reports_four_cells() {
        begin()
        assert_eq(rules.advance(), rules.Event::MOVED)
        assert_eq(rules.head, rules.cell_at(6, 10))
        assert_eq(length(), 3)
        assert_eq(rules.changes.count, 4)
    }

    sub test_an_apple_scores_and_adds_three_cells() {
        begin()
        assert_eq(eat(rules.APPLE), rules.Event::ATE_APPLE)
        assert_eq(rules.score, 10)
        assert_eq(count(rules.APPLE, rules.APPLE), 1)
        clear_apples()
        repeat 5  void rules.advance()
        assert_eq(length(), 6)
    }

    sub test_the_snake_cannot_turn_back() {
        begin()
        void go(rules.Direction::LEFT)
        assert_eq(rules.heading, rules.Direction::RIGHT)
    }

    sub test_two_quick_presses_make_two_turns() {
        begin()
        rules.steer(rules.Direction::UP)
        rules.steer(rules.Direction::LEFT)
        repeat 2  void rules.advance()
        assert_eq(rules.head, rules.cell_at(4, 9))
    }

    sub test_a_wall_costs_a_life() {
        begin()
        repeat 21  assert_eq(rules.advance(), rules.Event::MOVED)
        assert_eq(rules.advance(), rules.Event::CRASHED)
        assert_eq(rules.lives, 2)
    }

    sub test_the_head_may_follow_the_tail() {
        begin()
        rules.growth = 1
        void go(rules.Direction::UP)
        void go(rules.Direction::LEFT)
        assert_eq(go(rules.Direction::DOWN), rules.Event::MOVED)
        assert_eq(length(), 4)
    }

    sub test_biting_the_body_is_a_crash() {
        begin()
        rules.growth = 3
        void go(rules.Direction::UP)
        void go(rules.Direction::LEFT)
        assert_eq(go(rules.Direction::DOWN), rules.Event::CRASHED)
    }

    sub test_a_gem_comes_halfway_and_fades() {
        begin()
        repeat rules.APPLES_PER_LEVEL / 2  void eat(rules.APPLE)
        assert_eq(rules.board[rules.gem], rules.GEM)
        clear_apples()
        rules.gem_steps = 1
        void rules.advance()
        assert_eq(count(rules.GEM, rules.GEM), 0)
    }

    sub test_the_last_apple_clears_the_level() {
        begin()
        rules.apples = rules.APPLES_PER_LEVEL - 1
        assert_eq(eat(rules.APPLE), rules.Event::CLEARED)
        rules.start_level()
        assert_eq(count(rules.WALL, rules.WALL), 92 + 28)
        assert_eq(rules.frames_per_step(), 8)
    }
}
