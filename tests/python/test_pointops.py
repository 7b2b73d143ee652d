"""The two pointops replacements, against plain PyTorch."""

import itertools

import pytest
import torch
from torch.testing import assert_close

import geodet
from geodet.compat import point_transformer, pointops

ENDS, NEW_ENDS = [3, 203, 243], [2, 12, 17]


@pytest.fixture
def scene(device):
    """xyz, offset, new_xyz, new_offset, feat"""
    xyz, new_xyz, feat = (torch.rand(*size).double() for size in ((243, 3), (17, 3), (243, 8)))
    offset, new_offset = torch.tensor(ENDS).int(), torch.tensor(NEW_ENDS).int()
    return [it.to(device) for it in (xyz, offset, new_xyz, new_offset, feat)]


def sorted_by_distance(xyz, new_xyz):
    """All rows for each query, with those of other clouds last, at infinity."""
    distance = torch.full((len(new_xyz), len(xyz)), torch.inf).to(xyz)
    clouds = zip(itertools.pairwise([0, *ENDS]), itertools.pairwise([0, *NEW_ENDS]), strict=True)
    for (a, b), (c, d) in clouds:
        distance[c:d, a:b] = (new_xyz[c:d, None] - xyz[a:b]).norm(dim=2)
    distance, index = distance.sort(stable=True)
    return index.masked_fill(distance.isinf(), -1).int(), distance


def assert_same_gradients(ours, theirs, inputs):
    assert_close(ours, theirs)
    seed = torch.rand_like(ours)
    assert_close(torch.autograd.grad(ours, inputs, seed), torch.autograd.grad(theirs, inputs, seed))


def test_each_package_has_its_own_padding(scene):
    xyz, offset, new_xyz, new_offset, _ = scene
    index, distance = (it[:, :50] for it in sorted_by_distance(xyz, new_xyz))
    distance = distance.clamp(max=1e5)
    assert_close(pointops.knn_query(50, xyz, offset, new_xyz, new_offset), (index, distance))
    index[:2, 3:], index[12:, 40:] = 0, 203
    assert_close(
        point_transformer.knnquery(50, xyz, new_xyz, offset, new_offset), (index, distance)
    )
    own = torch.arange(243, device=xyz.device).int()[:, None]
    assert_close(pointops.knn_query(1, xyz, offset)[0], own)
    assert_close(point_transformer.knnquery(1, xyz, None, offset, offset)[0], own)


def test_sampling(device):
    xyz = torch.tensor([[x, 0.0, 0] for x in (0, 1, 5, 0, 4, 9, 3)], device=device)
    offset, new_offset = torch.tensor([[3, 7], [2, 5]], device=device).int()
    for sample in (pointops.farthest_point_sampling, point_transformer.furthestsampling):
        assert_close(sample(xyz, offset, new_offset).cpu(), torch.tensor([0, 2, 3, 5, 4]).int())


def test_query_and_group(scene):
    xyz, offset, new_xyz, new_offset, feat = scene
    inputs = [it.requires_grad_() for it in (xyz, new_xyz, feat)]

    def plain(idx):
        return torch.cat([xyz[idx] - new_xyz[:, None], feat[idx]], 2) * (idx >= 0)[..., None]

    grouped, idx = pointops.knn_query_and_group(feat, *scene[:4], nsample=5, with_xyz=True)
    assert_same_gradients(grouped, plain(idx), inputs)
    assert_close(pointops.knn_query_and_group(feat, xyz, idx=idx)[0], grouped[..., 3:])
    arguments = (5, xyz, new_xyz, feat, None, offset, new_offset)
    assert_same_gradients(point_transformer.queryandgroup(*arguments), plain(idx.clamp(0)), inputs)
    assert_close(point_transformer.queryandgroup(*arguments, False), feat[idx.clamp(0)])

    grouped, idx = pointops.query_and_group(*arguments, dilation=2)
    every = sorted_by_distance(xyz, new_xyz)[0]
    assert_close(idx, torch.cat([every[:2, [0, 0, 1, 1, 2]], every[2:, 0:13:3]]))
    assert_close(grouped, plain(idx))
    assert_close(pointops.query_and_group(*arguments, dilation=2, with_feat=False), idx)
    assert (
        pointops.grouping(idx, feat.half(), xyz.float(), new_xyz.float(), True).dtype
        == torch.float32
    )


@pytest.mark.parametrize("package", [pointops, point_transformer])
def test_the_shared_operators(scene, package):
    xyz, offset, new_xyz, new_offset, feat = scene
    idx, _ = pointops.knn_query(3, xyz, offset)
    position, weight, other = (torch.rand(243, *s).to(feat) for s in ((3, 8), (3, 2), (8,)))
    inputs = [it.requires_grad_() for it in (feat, position, weight, other)]
    plain = ((feat[idx] + position) * weight.repeat(1, 1, 4)).sum(1)
    assert_same_gradients(package.aggregation(feat, position, weight, idx), plain, inputs[:3])
    plain = other[:, None] - feat[idx]
    assert_same_gradients(package.subtraction(other, feat, idx), plain, [other, feat])
    index, distance = (it[:, :3] for it in sorted_by_distance(xyz, new_xyz))
    weights = torch.nn.functional.normalize(1 / (distance + 1e-8), p=1)
    for interpolate in (package.interpolation, package.interpolation2):
        plain = (feat[index] * weights[..., None]).sum(1)
        assert_same_gradients(interpolate(xyz, new_xyz, feat, offset, new_offset), plain, [feat])


@pytest.mark.parametrize("min_radius", [0, 0.45])
def test_ball_queries(scene, min_radius):
    xyz, _, new_xyz, _, feat = scene
    new_xyz[5] = xyz[100]
    index, distance = sorted_by_distance(xyz, new_xyz)
    inside = (distance < 0.6) & ((distance >= min_radius) | (distance == 0))
    balls = [row[kept].tolist() for row, kept in zip(index, inside, strict=True)]
    assert min(map(len, balls)) < 6 and max(map(len, balls)) > 32 and balls[5][0] == 100

    idx, far = pointops.ball_query(6, 0.6, min_radius, *scene[:4])
    assert idx.tolist() == [(ball + [-1] * 6)[:6] for ball in balls]
    assert_close(far, (xyz[idx] - new_xyz[:, None]).norm(dim=2).masked_fill(idx < 0, 1e5))
    options = {"max_radio": 0.6, "min_radio": min_radius, "nsample": 6}
    assert_close(pointops.ball_query_and_group(feat, *scene[:4], **options)[1], idx)

    torch.manual_seed(1)
    priority = torch.randperm(len(xyz), device=xyz.device).tolist()
    torch.manual_seed(1)
    idx, _ = pointops.random_ball_query(6, 0.6, min_radius, *scene[:4])
    assert idx.tolist() == [(sorted(it, key=priority.__getitem__) + [-1] * 6)[:6] for it in balls]


def test_attention_steps(device):
    query, key = (torch.rand(9, 2, 5, device=device, requires_grad=True) for _ in range(2))
    scale = torch.rand(5, device=device)
    weight = torch.rand(40, 2, device=device, requires_grad=True)
    target, refer = torch.randint(9, (2, 40), device=device)
    relation = pointops.attention_relation_step(query, key, scale, target, refer)
    assert_same_gradients(relation, (query[target] * key[refer] * scale).sum(2), [query, key])
    fused = pointops.attention_fusion_step(weight, key, target, refer)
    plain = torch.zeros_like(key).index_add(0, target, weight[..., None] * key[refer])
    assert_same_gradients(fused, plain, [weight, key])


def test_offsets_and_batches(device):
    offset = torch.tensor([2, 2, 5], device=device).int()
    batch = torch.tensor([0, 0, 2, 2, 2], device=device)
    assert_close(pointops.offset2batch(offset), batch)
    assert_close(pointops.batch2offset(batch), offset)


def test_an_offset_past_the_rows_blames_data_parallel_only_inside_it(device):
    xyz, offset = torch.rand(3, 3, device=device), torch.tensor([4], device=device).int()
    with pytest.raises(geodet.ArgumentError, match=r"knn: .*ends at 4.* 3") as caught:
        point_transformer.queryandgroup(2, xyz, xyz, xyz, None, offset, offset)
    assert "DataParallel" not in str(caught.value)
    with pytest.raises(geodet.ArgumentError, match="offsets falls from 2 to 1"):
        pointops.knn_query(2, xyz, torch.tensor([2, 1, 3]))
    grouped = point_transformer.queryandgroup(2, xyz, xyz, xyz, None, offset - 1, offset - 1)
    assert_close(grouped[:, 0, 3:], xyz)


def test_a_layer_compiles(scene):
    def layer(xyz, offset, new_xyz, new_offset, feat):
        grouped = point_transformer.queryandgroup(4, xyz, new_xyz, feat, None, offset, new_offset)
        return pointops.interpolation(new_xyz, xyz, grouped.amax(1), new_offset, offset)

    scene[4].requires_grad_()
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    assert_same_gradients(compiled(*scene), layer(*scene), scene[4:])
