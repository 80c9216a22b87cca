# CC=polly-clang make && ./product

CFLAGS ?= -O3 -march=native

product: main.o multiply.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

main.o multiply.o: multiply.h

.PHONY: clean
clean:
	$(RM) product *.o
