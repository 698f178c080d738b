// Each form of affine's syntax.
#pair = affine_map<(i)[n] -> (i + 1, n floordiv 2)>
#none = affine_set<() : ()>
func.func @indices(%i: index, %n: index) -> (index, index, index, index, index, index) {
  %0 = affine.apply affine_map<() -> (3)>() {a.b}
  %1 = affine.apply affine_map<(i)[n] -> (i * n mod 4 - i ceildiv n)>(%0)[%n]
  %2 = affine.min #pair(%1)[%n] {a.b}
  %3 = affine.max affine_map<()[a, b] -> (a, -b, 0)>()[%i, %i]
  %4:3 = affine.delinearize_index %i into (4, %n, 2) : index, index, index
  %5:2 = affine.delinearize_index %i into (%n) {a.b} : index, index
  %6 = affine.delinearize_index %i into () : index
  %7 = affine.linearize_index disjoint [%4#0, %4#1] by (4, %n) : index
  %8 = affine.linearize_index [%5#1] by () : index
  return %1, %2, %3, %6, %7, %8 : index, index, index, index, index, index
}
func.func @loops(%n: index, %x: f32, %m: memref<?x8xf32>) -> (f32, f32, f32) {
  affine.for %i = -4 to %n step 3 {
    affine.for %j = max #pair(%i)[%n] to min #pair(%i)[%n] { "use"(%j) : (index) -> () } {a.b}
    affine.for %j = affine_map<(d) -> (d)>(%i) to affine_map<()[s] -> (s)>()[%n] { affine.yield }
    affine.for %j = 0 to min affine_map<() -> (4, 2)>() { "use"(%j) : (index) -> () }
    affine.if #none() { "use"() : () -> () } else {} {a.b}
    affine.if affine_set<(i)[n] : (i == n, i >= 2)>(%i)[%n] {} else { "use"() : () -> () }
  }
  %0:2 = affine.for %i = 0 to 4 iter_args(%a = %x, %b = %n) -> (f32, index) {
    %c = affine.if affine_set<(i) : (i - 2 >= 0)>(%i) -> f32 {
      affine.yield %a : f32
    } else {
      affine.yield %x : f32
    }
    affine.yield %c, %i : f32, index
  }
  %1:2 = affine.parallel (%i, %j) = (max(0, %n), symbol(%n)) to (min(%n * 2, %0#1), 8) step (2, 1)
      reduce ("addf", "maximumf") -> (f32, f32) {
    %v = affine.load %m[%i, %j] : memref<?x8xf32>
    affine.yield %v, %v : f32, f32
  } {a.b}
  %c2 = arith.constant 2 : index
  affine.parallel (%i) = (%c2) to (min(%c2 + 4, symbol(%n))) { "use"(%i) : (index) -> () }
  affine.parallel () = () to () { "use"() : () -> () }
  return %0#0, %1#0, %1#1 : f32, f32, f32
}
func.func @memory(%n: index, %m: memref<?x8xf32>, %s: memref<f32>, %fast: memref<8xf32, 1>,
                  %tag: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %k = affine.apply affine_map<(i)[n] -> (n - i)>(%i)[%n]
    %0 = affine.load %m[%k floordiv symbol(%n), (%i + %c0) mod 8] {a.b} : memref<?x8xf32>
    affine.store %0, %s[] : memref<f32>
    %1 = affine.vector_load %m[%k, %c0] : memref<?x8xf32>, vector<4xf32>
    affine.vector_store %1, %m[-%k + %i, 4] : memref<?x8xf32>, vector<4xf32>
    affine.prefetch %m[%k + 1, %i], write, locality<1>, instr : memref<?x8xf32>
    affine.dma_start %m[%k, 0], %fast[%i], %tag[%c0], %n
        : memref<?x8xf32>, memref<8xf32, 1>, memref<1xi32>
    affine.dma_start %fast[0], %m[symbol(%n), %i], %tag[0], %n, %n, %n
        : memref<8xf32, 1>, memref<?x8xf32>, memref<1xi32>
    affine.dma_wait %tag[%c0], %n : memref<1xi32>
  }
  return
}
// In a graph region, ops may use their own results.
%a = affine.apply affine_map<(d) -> (d)>(%b)
%b = affine.apply affine_map<(d) -> (d)>(%a)
%c = affine.for %i = 0 to 0 iter_args(%x = %c) -> index { affine.yield %x : index }
"use"(%a, %b, %c) : (index, index, index) -> ()
