/* Linked into each compiled module, whose calls of the C library's `f` go to `__wrap_f`.

   A call keeps a list of the blocks that it has allocated, so they can all be freed however it
   ends, and a failed assertion returns to the caller instead of ending the process. */

#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIDDEN __attribute__((visibility("hidden")))

enum { HEADER = 64 };            /* the bytes before a block's data, and its alignment */
enum { MAX_TAG = 1 << 16 };      /* an argument has a small number for its allocated pointer */
enum { DONE, ABORTED, OUT_OF_MEMORY };

struct block { struct block *previous, *next; };
struct call { struct block blocks; const char *message; };
struct memref { char *allocated, *aligned; int64_t offset, sizes_and_strides[]; };
struct unranked { int64_t rank; struct memref *memref; };

static _Thread_local struct call *current;
static _Thread_local jmp_buf *escape;

void __real_free(void *);

HIDDEN void *__wrap_malloc(size_t size) {
  struct block *block, *list = &current->blocks;
  if (size > PTRDIFF_MAX || posix_memalign((void **)&block, HEADER, HEADER + size))
    longjmp(*escape, OUT_OF_MEMORY);
  *block = (struct block){list, list->next};
  list->next = list->next->previous = block;
  return (char *)block + HEADER;
}

/* LLVM makes this from a malloc and a loop that stores zeros. */
HIDDEN void *__wrap_calloc(size_t count, size_t size) {
  return memset(__wrap_malloc(count * size), 0, count * size);
}

static struct block *unlinked(struct block *block) {
  block->previous->next = block->next;
  block->next->previous = block->previous;
  return block;
}

HIDDEN void __wrap_free(char *data) {
  if ((uintptr_t)data >= MAX_TAG) __real_free(unlinked((struct block *)(data - HEADER)));
}

/* `cf.assert` becomes these two. */
HIDDEN int __wrap_puts(const char *message) { current->message = message; return 0; }
HIDDEN void __wrap_abort(void) { longjmp(*escape, ABORTED); }

int stratagem_call(struct call *call, void (*function)(void **), void **arguments) {
  jmp_buf here;
  int status = DONE;
  *call = (struct call){{&call->blocks, &call->blocks}, ""};
  current = call, escape = &here;
  switch (setjmp(here)) {
    case DONE: function(arguments); break;
    case ABORTED: status = ABORTED; break;
    default: status = OUT_OF_MEMORY;
  }
  fflush(stdout);
  return status;
}

/* If the call allocated `data`, hand it over: return the pointer to free it by. */
void *stratagem_take(struct call *call, char *data) {
  for (struct block *block = call->blocks.next; block != &call->blocks; block = block->next)
    if ((char *)block + HEADER == data) return unlinked(block);
  return NULL;
}

void stratagem_finish(struct call *call) {
  while (call->blocks.next != &call->blocks) __real_free(unlinked(call->blocks.next));
}

static void copy(int64_t rank, const int64_t *sizes, int64_t size, const char *from,
                 const int64_t *from_strides, char *to, const int64_t *to_strides) {
  if (rank == 0)
    memmove(to, from, size);
  else if (rank == 1 && *from_strides == 1 && *to_strides == 1)
    memmove(to, from, size * *sizes);
  else
    for (int64_t i = 0; i < *sizes; i++)
      copy(rank - 1, sizes + 1, size, from + i * *from_strides * size, from_strides + 1,
           to + i * *to_strides * size, to_strides + 1);
}

/* A strided `memref.copy`. MLIR's own version copies one element at a time, and this one a row. */
HIDDEN void memrefCopy(int64_t size, struct unranked *source, struct unranked *target) {
  struct memref *from = source->memref, *to = target->memref;
  int64_t rank = source->rank;
  copy(rank, from->sizes_and_strides, size, from->aligned + from->offset * size,
       from->sizes_and_strides + rank, to->aligned + to->offset * size,
       to->sizes_and_strides + rank);
}
