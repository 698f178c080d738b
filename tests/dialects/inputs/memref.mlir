memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 8 : i64}
memref.global @blank : memref<2x2xf32> = uninitialized
memref.global "private" @elsewhere : memref<f32>

func.func @allocation(%n: index, %x: f32) -> f32 {
  %a = memref.alloc(%n) {alignment = 64 : i64} : memref<4x?xf32>
  %b = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %c = memref.alloc()[%n] : memref<4xf32, affine_map<(d0)[s0] -> (d0 + s0)>, 1>
  %d = memref.alloc() : memref<4xf32>
  %e = memref.realloc %d(%n) : memref<4xf32> to memref<?xf32>
  %f = memref.realloc %e {alignment = 8 : i64} : memref<?xf32> to memref<2xf32>
  memref.dealloc %a : memref<4x?xf32>
  memref.alloca_scope {
    %g = memref.get_global @table : memref<2xi32> {note}
  }
  %r = memref.alloca_scope -> (f32) {
    memref.alloca_scope.return %x : f32
  } {note}
  return %r : f32
}

func.func @access(%m: memref<4x?xf32>, %s: memref<i32>, %i: index, %k: i32) {
  %x = memref.load %m[%i, %i] {nontemporal = true} : memref<4x?xf32>
  memref.store %x, %m[%i, %i] {alignment = 4 : i64} : memref<4x?xf32>
  memref.store %k, %s[] : memref<i32>
  memref.copy %m, %m : memref<4x?xf32> to memref<4x?xf32>
  %a = memref.atomic_rmw maximumf %x, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
  %b = memref.atomic_rmw xori %k, %s[] : (i32, memref<i32>) -> i32
  %c = memref.generic_atomic_rmw %m[%i, %i] : memref<4x?xf32> {
  ^bb0(%old: f32):
    %new = arith.addf %old, %x : f32
    memref.atomic_yield %new : f32
  } {note}
  memref.prefetch %m[%i, %i], write, locality<2>, data : memref<4x?xf32>
  memref.prefetch %s[], read, locality<0>, instr : memref<i32>
  memref.dma_start %m[%i, %i], %m[%i, %i], %i, %s[] : memref<4x?xf32>, memref<4x?xf32>, memref<i32>
  memref.dma_start %s[], %s[], %i, %m[%i, %i], %i, %i : memref<i32>, memref<i32>, memref<4x?xf32>
  memref.dma_wait %s[], %i : memref<i32>
  return
}

func.func @queries(%m: memref<4x?xf32>, %s: memref<i32>, %i: index) {
  %u = memref.cast %m : memref<4x?xf32> to memref<*xf32>
  %v = memref.memory_space_cast %m : memref<4x?xf32> to memref<4x?xf32, 3>
  %d = memref.dim {note} %u, %i : memref<*xf32>
  %r = memref.rank %u : memref<*xf32>
  %p = memref.extract_aligned_pointer_as_index %m : memref<4x?xf32> -> index
  %a:6 = memref.extract_strided_metadata %m : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
  %b:2 = memref.extract_strided_metadata %s : memref<i32> -> memref<i32>, index
  %c = memref.assume_alignment %m, 16 : memref<4x?xf32>
  %e:2 = memref.distinct_objects %m, %s : memref<4x?xf32>, memref<i32>
  return
}

func.func @views(%m: memref<4x6xf32>, %bytes: memref<64xi8>, %shape: memref<1xi32>, %s: memref<f32>, %i: index) {
  %a = memref.subview %m[1, %i] [2, %i] [1, -1] : memref<4x6xf32> to memref<2x?xf32, strided<[6, -1], offset: ?>>
  %b = memref.subview %m[2, 0] [1, 6] [1, 1] : memref<4x6xf32> to memref<6xf32, strided<[1], offset: 12>>
  %c = memref.subview %s[] [] [] : memref<f32> to memref<f32>
  %d = memref.reinterpret_cast %m to offset: [%i], sizes: [2, %i], strides: [%i, 1] : memref<4x6xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %e = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?x2xf32>
  %f = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %g = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %h = memref.expand_shape %e [[0, 1], [2]] output_shape [%i, 2, 2] : memref<?x2xf32> into memref<?x2x2xf32>
  %j = memref.expand_shape %b [[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[1], offset: 12>> into memref<2x3xf32, strided<[3, 1], offset: 12>>
  %k = memref.expand_shape %s [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
  %l = memref.reshape %m(%shape) : (memref<4x6xf32>, memref<1xi32>) -> memref<?xf32>
  return
}
