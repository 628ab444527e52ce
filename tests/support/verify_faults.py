"""Modules that break one rule each, written as in verify_samples.py. The last line is a part of the error.

`LAYOUT_FAULTS` are valid unless layouts count, and `PRECISION_FAULTS` are valid when precision may be mixed.
"""

from support.verify_samples import LOOP, blocks


def faults(text):
    return [tuple(block.rsplit("\n=> ", 1)) for block in blocks(text)]


STRUCTURE = faults("""
stated (p: f32[2]) -> f32[3] {
  p = f32[2] parameter(0)
  ROOT r = negate(p)
}
--
f32[] constant(0)
=> result, by the signature: expected f32[3], found f32[2]

f32[2] negate($f32[2], $f32[2])
=> operands: expected 1, found 2

f32[2] parameter(1)
=> parameter number: expected one in [0, 1)

f32[2] reverse($f32[2])
=> expected the attribute dimensions, found none

f32[2] negate($f32[2]), dimensions={0}
=> dimensions is not an attribute of negate

pred[2] compare($f32[2], $f32[2]), direction=UP
=> direction: expected one of EQ NE GE GT LE LT, found `UP`

pred = f32[] parameter(0)
f32[] negate(%pred)
=> expected one that no element type has

convert($f32[2])
=> expected a shape, which cannot be inferred

f32[?] parameter(0)
=> expected a bound for each dimension

f32[4]{0:S(1)T(2)} parameter(0)
=> expected T(...) once, and before S(...)

f32[4]{0:P(f32[4]{0})} parameter(0)
=> a physical shape only on a sparse array

f32[3] constant({1, 2})
=> expected 3 items in dimension 0, found 2

u8[] constant(256)
=> expected a value that fits u8, found 256

f16[] constant(70000)
=> expected a value that fits f16

s32[] constant(1.5)
=> expected an integer

bf16[] constant(nan(0x100))
=> a NaN payload that fits the 7 bits

(f32[], f32[]) constant((1, 2, 3))
=> expected a tuple of 2, found more

f32[2] sine($f32[2]), result_accuracy={tolerance={atol=-1,rtol=0,ulps=0}}
=> a tolerance of at least 0

f32[2] negate($f32[2]), metadata={source_line="3"}
=> metadata: expected an integer

(f32[], f32[]) parameter(0), parameter_replication={true}
=> parameter_replication: expected 2

(f32[], f32[]) parameter(0), origin={{"a"}}
=> origin, with the structure of (f32[], f32[])

, debug_attributes={ {"out"}:({colour=1}) }
f32[] parameter(0)
=> debug_attributes: expected one of

, entry_computation_layout={(f32[3]{0})->f32[2]{0}}
f32[2] negate($f32[2])
=> entry_computation_layout, for parameter 0: expected f32[2], found f32[3]

, entry_computation_layout={()->f32[2]{0}}
f32[2] negate($f32[2])
=> expected 1 parameters, as the entry has, found 0

, input_output_alias={ {}: (1, {}) }
f32[2] negate($f32[2])
=> expected an entry parameter number in [0, 1), found 1

, input_output_alias={ {0}: (0, {}), {1}: (0, {}) }
x = f32[2] negate($f32[2])
(f32[2], f32[2]) tuple(x, x)
=> expected each in one alias

, input_output_alias={ {}: (0, {}) }, buffer_donor={ (0, {}) }
f32[2] negate($f32[2])
=> buffer_donor: expected a parameter without an alias

f32[4,4] negate($f32[4,4]), sharding={devices=[2]0,1}
=> expected 2 tiled dimensions

f32[4] negate($f32[4]), sharding={devices=[2]1,1}
=> expected distinct devices, found 1 twice

f32[4] negate($f32[4]), sharding={devices=[2]0,1 device=0}
=> expected 2 devices, one for each tile, found 1

, num_partitions=4
f32[4] negate($f32[4]), sharding={devices=[2]<=[2]}
=> expected 4 devices, one for each partition, found 2

(f32[], f32[]) tuple($f32[], $f32[]), sharding={{replicated}, {replicated}, {replicated}}
=> sharding: expected 2, one for each array
""")

SHAPES = faults("""
f32[2] add($f32[2], $f32[3])
=> operand 1, like operand 0: expected f32[2], found f32[3]

f32[2] and($f32[2], $f32[2])
=> expected an array of integers or pred

f32[2] fma($f32[2], $f32[2], $f32[])
=> operand 2, like operand 0: expected f32[2], found f32[]

f32[4,2] shuffle($f32[4,2]), dimensions={0,1}, mode=rotate, shifts={1}
=> shifts: expected a list of 2, found 1

f32[] dot-general($f32[2], $f32[2]), lhs_contracting_dims={0}, rhs_contracting_dims={0}
=> operands: expected at least 3, found 2

f32[2,3] dot-general($f32[2,8], $f32[8,3], $u8[2]), lhs_contracting_dims={1},
+ rhs_contracting_dims={0}, sparsity_config={lhs={sparsity=2x4 dimension=1 idx=2}}
=> expected size 16 in contracting dimension 0

f32[2,3] dot-general($f32[2,8], $f32[8,3], $u8[2]), lhs_contracting_dims={1},
+ rhs_contracting_dims={0}, sparsity_config={lhs={sparsity=3x4 dimension=1 idx=2}}
=> a multiple of the 3 values of a block

f32[2,3] dot-general($f32[2,8], $f32[8,3], $u8[2,3]), lhs_contracting_dims={1},
+ rhs_contracting_dims={0}, block_scaling_config={lhs={scale_idx=2}}
=> a size that divides 8 in dimension 1, found 3

f32[2,3] dot-general($f32[2,8], $f32[8,3], $u8[2,4]), lhs_contracting_dims={1},
+ rhs_contracting_dims={0}, block_scaling_config={lhs={scale_idx=3}}
=> scale_idx: expected an operand in [2, 3), found 3

f32[2,3] dot-general($f32[2,8], $f32[8,3], $u8[2,4]), lhs_contracting_dims={1},
+ rhs_contracting_dims={0}, block_scaling_config={lhs={scale_idx=2 zero_idx=2}}
=> zero_idx: expected an operand that has no other role

f32[2,3] dot-general($f32[2,8], $f32[8,3], $u8[2,4], $u8[]), lhs_contracting_dims={1},
+ rhs_contracting_dims={0}, block_scaling_config={lhs={scale_idx=2}}
=> operand 3: expected a role

f32[4,2] shuffle($f32[4,2]), dimensions={}, mode=rotate, shifts={}
=> dimensions: expected at least one

pred[2] compare($f32[2], $f32[2]), direction=LT, order=PARTIAL, type=FLOAT
=> type or order, found both

f32[2] reshape($f32[2]), inferred_dimension=1
=> inferred_dimension: expected a dimension in [0, 1)

f32[2,3] gather($f32[2,3,5], $s32[2,3,1]), offset_dims={}, collapsed_slice_dims={2}, start_index_map={2},
+ operand_batching_dims={1,0}, start_indices_batching_dims={1,0}, index_vector_dim=2, slice_sizes={1,1,1}
=> operand_batching_dims: expected ascending dimensions

f32[4] call($f32[]), to_apply=%spread, output_to_operand_aliasing={{}: (0, {})}
=> which aliases operand 0: expected f32[], found f32[4]

made = b(f32[4]) custom-call(), custom_call_target="CreateBuffer"
b(f32[4]) custom-call(made, made), custom_call_target="FanIn", output_to_operand_aliasing={{}: (0, {})}
=> operand 1: expected a buffer of its own

made = b(f32[4]) custom-call(), custom_call_target="CreateBuffer"
held = (b(f32[4])) tuple(made)
(b(f32[4]), b(f32[4])) custom-call(made, held), custom_call_target="fill",
+ output_to_operand_aliasing={{0}: (0, {}), {1}: (1, {0})}
=> writers of a buffer: expected one

c64[2] cbrt($c64[2])
=> expected an array of real floating-point numbers

s32[2] atan2($s32[2], $s32[2])
=> expected an array of floating-point or complex numbers

c64[2] abs($c64[2])
=> result: expected f32[2], found c64[2]

pred[2] compare($s32[2], $s32[2]), direction=LT, type=TOTALORDER
=> type: expected SIGNED

f32[2] select($pred[3], $f32[2], $f32[2])
=> the predicate: expected pred[2], found pred[3]

f32[3] bitcast-convert($u8[3,2])
=> expected a last dimension of 4

f32[2,4] broadcast($f32[3]), dimensions={1}
=> result: expected f32[2,3], found f32[2,4]

f32[5] reshape($f32[2,3])
=> expected 6 elements

f32[2,2] transpose($f32[2,2]), dimensions={1,1}
=> found 1 again

f32[4,3] concatenate($f32[2,3], $f32[2,4]), dimensions={0}
=> expected f32[2,3], found f32[2,4]

f32[7] pad($f32[3], $f32[]), padding=1_1_2
=> result: expected f32[9], found f32[7]

f32[3] slice($f32[4]), slice={[2:5]}
=> expected 0 <= start <= limit <= 4

f32[5] dynamic-slice($f32[4], $s32[]), dynamic_slice_sizes={5}
=> expected a size from 0 to 4

f32[4,4] dynamic-update-slice($f32[4,4], $f32[2,2], $s32[], $s64[])
=> a start index: expected s32[], found s64[]

f32[<=4] set-dimension-size($f32[4], $s64[]), dimensions={0}
=> the size: expected s32[], found s64[]

f32[2,4] dot($f32[2,3], $f32[5,4]), lhs_contracting_dims={1}, rhs_contracting_dims={0}
=> expected size 3 in contracting dimension 0

f32[8,4] ragged-dot($f32[8,3], $f32[2,3,4], $s32[5]), lhs_contracting_dims={1}, rhs_contracting_dims={1},
+ lhs_ragged_dims={0}, rhs_group_dims={0}
=> expected 5 groups

f32[1,6,2] convolution($f32[1,8,3], $f32[3,3,2]), window={size=3 rhs_dilate=2}, dim_labels=b0f_0io->b0f
=> result: expected f32[1,4,2], found f32[1,6,2]

f32[1,6,2] convolution($f32[1,8,4], $f32[3,4,2]), window={size=3}, dim_labels=b0f_0io->b0f, feature_group_count=2
=> the kernel's input features: expected 2

f32[1,6,2] convolution($f32[1,8,4], $f32[3,4,2], $f32[2]), window={size=3}, dim_labels=b0f_0io->b0f
=> operand 2: expected a role

c64[8] fft($f32[8]), fft_type=RFFT, fft_length={8}
=> result: expected c64[5], found c64[8]

f32[2,3] cholesky($f32[2,3])
=> expected square matrices

f32[2] reduce($f32[2,3], $f32[]), dimensions={0}, to_apply=%sum
=> result: expected f32[3], found f32[2]

f32[3] reduce($f32[2,3], $s32[]), dimensions={0}, to_apply=%sum
=> initial value 0

f32[2] reduce-window($f32[4], $f32[]), window={size=2 stride=0}, to_apply=%sum
=> window stride: expected at least 1, found 0

f32[4] select-and-scatter($f32[4], $f32[3], $f32[]), window={size=2 stride=2}, select=%less, scatter=%sum
=> a value for each window: expected f32[2], found f32[3]

f32[4] sort($f32[4]), dimensions={0}, to_apply=%sum
=> result of to_apply: expected pred[], found f32[]

(f32[5], s32[5]) topk($f32[4]), k=5
=> k: expected a size from 0 to 4

f32[5] gather($f32[9], $s32[5,1]), offset_dims={}, collapsed_slice_dims={0}, start_index_map={0},
+ index_vector_dim=1, slice_sizes={2}
=> slice_sizes: expected 0 or 1

f32[9] scatter($f32[9], $s32[5,1], $f32[4]), update_window_dims={}, inserted_window_dims={0},
+ scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=%sum
=> a window of updates for each index: expected f32[5], found f32[4]

s32[2] iota(), iota_dimension=1
=> expected a dimension in [0, 1), found 1

(u64[3], u32[8]) rng-bit-generator($u64[2]), algorithm=rng_philox
=> the next state: expected u64[2], found u64[3]
""")

CALLS = faults("""
f32[2] get-tuple-element($(f32[2])), index=1
=> index: expected one in [0, 1), found 1

f32[4] call($f32[4]), to_apply=%both
=> parameters of %both: expected 1, found 2

f32[4] call($f32[4]), to_apply=%flip, is_composite=true, frontend_attributes={composite.name=""}
=> expected a composite.name

f32[4] map($f32[4]), to_apply=%flip
=> parameter 0 of to_apply, an element of operand 0: expected f32[], found f32[4]

(s32[], f32[4]) while($(s32[], f32[4])), condition=%step, body=%step
=> result of the condition, %step: expected pred[]

f32[4] conditional($pred[], $f32[4], $f32[4]), true_computation=%flip, false_computation=%spread
=> operand 2, for parameter 0 of %spread: expected f32[], found f32[4]

idle {
  a = f32[] parameter(0)
  b = f32[] negate(a)
  ROOT r = f32[] abs(a)
}
--
f32[] fusion($f32[]), kind=kLoop, calls=idle
=> users in a fusion's body: expected one

x = f32[4] fusion($f32[4]), kind=kLoop, calls=%flip
f32[4] fusion(x), kind=kLoop, calls=%flip
=> expected a body of its own

far {
  ROOT a = f32[] parameter(0)
}, execution_thread="host"
--
f32[] conditional($s32[], $f32[]), branch_computations={far}
=> execution_thread of %far: expected its caller's, "main", found "host"

f32[3] custom-call($f32[2]), custom_call_target="k", output_to_operand_aliasing={{}: (0, {})}
=> output {}, which aliases operand 0: expected f32[2], found f32[3]

f32[2] custom-call($f32[2]), custom_call_target="k", operand_layout_constraints={}
=> operand_layout_constraints: expected 1

made = b(f32[4]) custom-call(), custom_call_target="CreateBuffer"
x = f32[4] custom-call(made), custom_call_target="Unpin", output_to_operand_aliasing={{}: (0, {})}
f32[4] custom-call(made), custom_call_target="Unpin", output_to_operand_aliasing={{}: (0, {})}
=> writers of a buffer: expected one

made = b(f32[4]) custom-call(), custom_call_target="CreateBuffer"
b(f32[4]) copy(made)
=> operand 0: expected no buffer
""")

COLLECTIVES = faults("""
f32[6] all-gather($f32[2]), dimensions={0}, replica_groups={{0,1},{2,3}}
=> result: expected f32[4], found f32[6]

f32[2] all-reduce($f32[2]), replica_groups={{0,1},{1,2}}, to_apply=%sum
=> found 1 twice

, replica_count=8
f32[2] all-reduce($f32[2]), replica_groups=[2,2]<=[4], to_apply=%sum
=> an id for each of the 8 replicas, found 4 ids

, replica_count=2, num_partitions=4
f32[2] all-reduce($f32[2]), replica_groups=mesh['a'=4] {'a'}, channel_id=1, use_global_device_ids=true, to_apply=%sum
=> an id for each of the 8 devices, found 4 ids

f32[2] all-reduce($f32[2]), channel_id=0, to_apply=%sum
=> channel_id: expected at least 1

f32[2] reduce-scatter($f32[5]), dimensions={0}, replica_groups={{0,1}}, to_apply=%sum
=> expected a multiple of the group size, 2

(f32[2]) all-to-all($f32[2]), replica_groups={{0,1}}
=> expected 2, one for each member of a group, found 1

f32[<=4] all-to-all($f32[<=4]), dimensions={0}, replica_groups={{0,1}}
=> expected a static size

f32[2] collective-permute($f32[2]), source_target_pairs={{0,1},{2,1}}
=> expected each target in at most 1 of the pairs

, num_partitions=2
f32[2] collective-permute($f32[2]), source_target_pairs={{0,2}}, channel_id=1
=> a target below the 2 partitions, found 2
""")

ASYNC = faults("""
first = ((f32[4]), f32[4]) async-start($f32[4]), calls=%flip
done = f32[4] async-done(first)
second = ((f32[4]), f32[4]) async-start(done), calls=%flip, async_execution_thread="side"
f32[4] async-done(second)
=> async_execution_thread: expected "main", as on %first, found "side"

start = (f32[2], f32[2], u32[]) copy-start($f32[2])
held = (f32[2], f32[2], u32[]) opt-barrier(start)
f32[2] copy-done(held)
=> expected it to come from its copy-start, found the opt-barrier

f32[2] all-reduce-start($f32[2]), to_apply=%sum
=> users: expected its all-reduce-done, found none

f32[4] all-gather-done($(f32[2], f32[4]))
=> expected it to come from its all-gather-start

start = (f32[2], f32[2], u32[]) copy-start($f32[2])
f32[2] collective-permute-done(start)
=> expected its copy-done, found the collective-permute-done

((f32[4]), f32[4]) async-start($f32[4]), calls=%flip
=> expected a done that ends it

start = ((f32[4]), f32[4]) async-start($f32[4]), calls=%flip
first = f32[4] async-done(start)
f32[4] async-done(start)
=> found this second one

start = ((f32[4]), f32[4]) async-start($f32[4]), calls=%plus
f32[4] async-done(start)
=> must be all that the callee takes

start = ((f32[4]), f32[4]) async-start($f32[4]), calls=%flip
done = f32[4] async-done(start)
f32[4] call(done), to_apply=%flip
=> expected a computation that no async-start wraps

start = ((f32[4], f32[4]), f32[4]) async-start($f32[4], $f32[4]), calls=%both
f32[4] async-done(start)
=> expected only parameters and a root

start = ((f32[4]), f32[4]) custom-call-start($f32[4]), custom_call_target="k", output_to_operand_aliasing={{}: (1, {})}
f32[4] custom-call-done(start)
=> expected an operand number in [0, 1), found 1

start = ((f32[4]), ()) negate-start($f32[4])
held = ((f32[4]), ()) opt-barrier(start)
f32[5] negate-done(held)
=> result: expected f32[4], found f32[5]

sent = (f32[2], u32[], token[]) send($f32[2], $token[]), channel_id=1
token[] send-done(sent), channel_id=2
=> channel_id: expected 1, as on %sent, found 2

coming = (f32[2], u32[], token[]) recv($token[]), channel_id=1, is_host_transfer=true
(f32[2], token[]) recv-done(coming), channel_id=1
=> is_host_transfer: expected true

token[] outfeed($f32[2], $f32[])
=> operand 1: expected token[], found f32[]
""")
ASYNC.append((LOOP.replace("f32[4] async-done(last)", "f32[5] async-done(last)"), "expected f32[4], found f32[5]"))

LAYOUT_FAULTS = faults("""
f32[2,3]{1,0} negate($f32[2,3]{0,1})
=> must keep the layout of operand 0: expected f32[2,3]{0,1}, found f32[2,3]{1,0}

f32[5] bitcast($f32[2,3])
=> expected 24 bytes

f32[6]{0:S(5)} bitcast($f32[2,3])
=> both in host memory or both outside it

(f32[2,3]{0,1}) tuple($f32[2,3])
=> at tuple index {0}: expected f32[2,3]{1,0}, found f32[2,3]{0,1}

f32[2,3]{0,1} copy($f32[2,3]{1,0:S(5)})
=> a copy out of host memory

f32[2]{0:S(5)} dynamic-slice($f32[4], $s32[]), dynamic_slice_sizes={2}
=> memory space: expected the operand's S(0), found S(5)

f32[2,3]{0,1} custom-call($f32[2,3]), custom_call_target="MoveToHost"
=> must keep the layout of operand 0

, entry_computation_layout={(f32[2,3]{0,1})->f32[2,3]{1,0}}
f32[2,3] copy($f32[2,3])
=> entry_computation_layout, for parameter 0

, input_output_alias={ {}: (0, {}) }
f32[3] broadcast($f32[]), dimensions={}
=> expected 4 bytes
""")

PRECISION_FAULTS = faults("""
f32[4] scatter($f32[4], $s32[2], $bf16[2]), update_window_dims={}, inserted_window_dims={0},
+ scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=%sum
=> with the precision of operand 0: expected f32[2], found bf16[2]

f32[2] add($f32[2], $bf16[2])
=> precision may not be mixed

bf16[2] negate($f32[2])
=> result: expected f32[2], found bf16[2]

f32[] reduce($bf16[2], $bf16[]), dimensions={0}, to_apply=%sum
=> expected bf16[], found f32[]
""")

FAULTS = STRUCTURE + SHAPES + CALLS + COLLECTIVES + ASYNC
