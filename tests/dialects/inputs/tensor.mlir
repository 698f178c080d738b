func.func @creation(%n: index, %x: f32) {
  %a = tensor.empty(%n) : tensor<4x?xf32>
  %b = tensor.splat %x[%n] : tensor<?x2xf32>
  %c = tensor.splat %x : tensor<2xf32>
  %d = tensor.from_elements %x, %x : tensor<1x2xf32>
  %e = tensor.from_elements : tensor<0xf32>
  %f = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } {note} : tensor<?x3xf32>
  %g = tensor.generate {
    tensor.yield %x : f32
  } : tensor<f32>
  return
}

func.func @elements(%t: tensor<4x?xf32>, %at: tensor<3x1xindex>, %i: index) {
  %x = tensor.extract %t[%i, %i] : tensor<4x?xf32>
  %a = tensor.insert %x into %t[%i, %i] : tensor<4x?xf32>
  %u = tensor.cast %t : tensor<4x?xf32> to tensor<*xf32>
  %b = tensor.bitcast %t : tensor<4x?xf32> to tensor<4x?xui32>
  %d = tensor.dim %u, %i : tensor<*xf32>
  %r = tensor.rank %u : tensor<*xf32>
  %g = tensor.gather %t[%at] gather_dims([0]) : (tensor<4x?xf32>, tensor<3x1xindex>) -> tensor<3x1x?xf32>
  %h = tensor.gather %t[%at] gather_dims([1]) unique : (tensor<4x?xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
  %s = tensor.scatter %g into %t[%at] scatter_dims([0]) unique : (tensor<3x1x?xf32>, tensor<4x?xf32>, tensor<3x1xindex>) -> tensor<4x?xf32>
  return
}

func.func @shapes(%t: tensor<4x?xf32>, %shape: tensor<1xi32>, %i: index, %x: f32) {
  %a = tensor.extract_slice %t[1, %i] [1, %i] [1, 2] : tensor<4x?xf32> to tensor<?xf32>
  %b = tensor.insert_slice %a into %t[%i, 0] [1, %i] [1, %i] : tensor<?xf32> into tensor<4x?xf32>
  %c = tensor.collapse_shape %t [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
  %d = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 2, %i] : tensor<4x?xf32> into tensor<2x2x?xf32>
  %e = tensor.reshape %t(%shape) : (tensor<4x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %f = tensor.concat dim(0) %t, %b : (tensor<4x?xf32>, tensor<4x?xf32>) -> tensor<8x?xf32>
  %g = tensor.pad %t nofold low[1, %i] high[2, 0] {
  ^bb0(%j: index, %k: index):
    tensor.yield %x : f32
  } {note} : tensor<4x?xf32> to tensor<7x?xf32>
  %h = scf.forall (%j) in (4) shared_outs(%out = %t) -> (tensor<4x?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %out[%j, 0] [1, %i] [1, 1] : tensor<?xf32> into tensor<4x?xf32>
    }
  }
  return
}
