func.func @integers(%a: i32, %b: i32, %n: index, %v: vector<2x[4]xi8>, %t: tensor<?xi64>) {
  %1 = arith.addi %a, %b : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.muli %a, %b : i32
  %4 = arith.shli %a, %b : i32
  %5 = arith.shrui %a, %b : i32
  %6 = arith.shrsi %a, %b : i32
  %7 = arith.divui %a, %b : i32
  %8 = arith.divsi %a, %b : i32
  %9 = arith.ceildivui %a, %b : i32
  %10 = arith.ceildivsi %a, %b : i32
  %11 = arith.floordivsi %a, %b : i32
  %12 = arith.remui %a, %b : i32
  %13 = arith.remsi %a, %b : i32
  %14 = arith.andi %a, %b : i32
  %15 = arith.ori %a, %b : i32
  %16 = arith.xori %a, %b : i32
  %17 = arith.maxsi %a, %b : i32
  %18 = arith.maxui %a, %b : i32
  %19 = arith.minsi %a, %b : i32
  %20 = arith.minui %a, %b : i32
  %21 = arith.addi %n, %n overflow<nsw> : index
  %22 = arith.subi %v, %v overflow<nuw, nsw> {my.note = "x"} : vector<2x[4]xi8>
  %23 = arith.muli %t, %t overflow < none > : tensor<?xi64>
  %24 = arith.shli %a, %b {overflowFlags = #arith.overflow<nuw>} : i32
  %25 = arith.divsi %a, %b exact : i32
  %26 = arith.shrui %a, %b exact {my.flag} : i32
  %27 = arith.divui %a, %b {isExact} : i32
  %28 = arith.xori %a,%b{}:i32
  %29:2 = arith.addui_extended %a, %b : i32, i1
  %30:2 = arith.addui_extended %v, %v : vector<2x[4]xi8>, vector<2x[4]xi1>
  %31:2 = arith.mulsi_extended %a, %b : i32
  %32:2 = arith.mului_extended %t, %t {my.flag} : tensor<?xi64>
  %33 = arith.cmpi eq, %a, %b : i32
  %34 = arith.cmpi ne, %a, %b : i32
  %35 = arith.cmpi slt, %a, %b : i32
  %36 = arith.cmpi sle, %a, %b : i32
  %37 = arith.cmpi sgt, %a, %b : i32
  %38 = arith.cmpi sge, %a, %b : i32
  %39 = arith.cmpi ult, %a, %b : i32
  %40 = arith.cmpi ule, %a, %b : i32
  %41 = arith.cmpi ugt, %a, %b : i32
  %42 = arith.cmpi uge, %a, %b : i32
  %43 = arith.cmpi "sle", %v, %v {my.flag} : vector<2x[4]xi8>
  %44 = arith.cmpi eq, %t, %t : tensor<?xi64>
  return
}

func.func @floats(%x: f32, %y: f32, %v: vector<4xbf16>, %c: i1, %mask: vector<4xi1>) {
  %1 = arith.addf %x, %y : f32
  %2 = arith.subf %x, %y : f32
  %3 = arith.mulf %x, %y : f32
  %4 = arith.divf %x, %y : f32
  %5 = arith.remf %x, %y : f32
  %6 = arith.maximumf %x, %y : f32
  %7 = arith.minimumf %x, %y : f32
  %8 = arith.maxnumf %x, %y : f32
  %9 = arith.minnumf %x, %y : f32
  %10 = arith.negf %x : f32
  %11 = arith.negf %v fastmath<fast> : vector<4xbf16>
  %12 = arith.addf %x, %y fastmath<ninf, nnan> {my.flag} : f32
  %13 = arith.mulf %x, %y fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  %14 = arith.divf %x, %y fastmath<none> : f32
  %15 = arith.cmpf false, %x, %y : f32
  %16 = arith.cmpf oeq, %x, %y : f32
  %17 = arith.cmpf ogt, %x, %y : f32
  %18 = arith.cmpf oge, %x, %y : f32
  %19 = arith.cmpf olt, %x, %y : f32
  %20 = arith.cmpf ole, %x, %y : f32
  %21 = arith.cmpf one, %x, %y : f32
  %22 = arith.cmpf ord, %x, %y : f32
  %23 = arith.cmpf ueq, %x, %y : f32
  %24 = arith.cmpf ugt, %x, %y : f32
  %25 = arith.cmpf uge, %x, %y : f32
  %26 = arith.cmpf ult, %x, %y : f32
  %27 = arith.cmpf ule, %x, %y : f32
  %28 = arith.cmpf une, %x, %y : f32
  %29 = arith.cmpf uno, %x, %y : f32
  %30 = arith.cmpf true, %x, %y : f32
  %31 = arith.cmpf olt, %v, %v fastmath<nsz> : vector<4xbf16>
  %32 = arith.select %c, %x, %y : f32
  %33 = arith.select %c, %x, %y : i1, f32
  %34 = arith.select %c, %v, %v : vector<4xbf16>
  %35 = arith.select %mask, %v, %v {my.flag} : vector<4xi1>, vector<4xbf16>
  return
}

func.func @casts(%a: i32, %n: index, %x: f32, %h: f4E2M1FN, %s: f8E8M0FNU, %t: tensor<?xi8>, %m: memref<4xi32>) {
  %1 = arith.extui %a : i32 to i64
  %2 = arith.extsi %t : tensor<?xi8> to tensor<?xi16>
  %3 = arith.trunci %a : i32 to i1
  %4 = arith.trunci %a overflow<nsw, nuw> : i32 to i8
  %5 = arith.extf %x : f32 to f64
  %6 = arith.extf %x fastmath<none> : f32 to f64
  %7 = arith.truncf %x : f32 to f16
  %8 = arith.truncf %x fastmath<contract> : f32 to bf16
  %9 = arith.truncf %x to_nearest_even : f32 to f16
  %10 = arith.truncf %x downward : f32 to f16
  %11 = arith.truncf %x upward : f32 to f16
  %12 = arith.truncf %x toward_zero : f32 to f16
  %13 = arith.truncf %x to_nearest_away fastmath<fast> {my.flag} : f32 to f16
  %14 = arith.scaling_extf %h, %s : f4E2M1FN, f8E8M0FNU to f32
  %15 = arith.scaling_truncf %x, %s upward fastmath<nnan> : f32, f8E8M0FNU to f4E2M1FN
  %16 = arith.uitofp %a : i32 to f32
  %17 = arith.sitofp %a : i32 to f64
  %18 = arith.fptoui %x : f32 to i8
  %19 = arith.fptosi %x : f32 to i64
  %20 = arith.index_cast %a : i32 to index
  %21 = arith.index_cast %m : memref<4xi32> to memref<4xindex>
  %22 = arith.index_castui %n : index to i8
  %23 = arith.bitcast %x : f32 to i32
  %24 = arith.bitcast %m : memref<4xi32> to memref<4xf32>
  return
}

func.func @constants() {
  %1 = arith.constant 1
  %2 = arith.constant 255 : i8
  %3 = arith.constant -3 : index
  %4 = arith.constant true
  %5 = arith.constant {my.flag} false
  %6 = arith.constant 2.5
  %7 = arith.constant -0.0 : f32
  %8 = arith.constant 0x7FC00001 : f32
  %9 = arith.constant dense<7> : vector<4xi16>
  %10 = arith.constant dense<[[1.0], [2.0]]> : tensor<2x1xf32>
  %11 = arith.constant dense<> : tensor<0xi32>
  return
}
