// Moves the first %rows rows of %from to %to, two at a time.
func.func @move(%from: memref<24x16xi8>, %to: memref<24x16xi8>, %rows: index) {
  %staging = memref.alloca() : memref<2x16xi8>
  %source = dma.view %from[%rows] : memref<24x16xi8> -> !dma.view<?x16xi8>
  %target = dma.view %to[%rows] : memref<24x16xi8> -> !dma.view<?x16xi8>
  dma.transfer %source to %target via %staging : !dma.view<?x16xi8>, !dma.view<?x16xi8>, memref<2x16xi8>
  return
}
