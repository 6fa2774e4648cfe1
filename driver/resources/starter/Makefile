TARGET = {{TARGET}}
POLY8 = poly8

.PHONY: build test run

build:
	$(POLY8) build main.p8 --target $(TARGET) --out build

test:
	$(POLY8) test .

run:
	$(POLY8) run main.p8 --target $(TARGET) --emu
