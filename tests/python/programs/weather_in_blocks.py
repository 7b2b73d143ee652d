"""On each of ROWS by COLUMNS ranks: a distributed transform gives its block of the plain one."""

import sys
import warnings

import torch
import torch.distributed as dist
import torch_harmonics as th
import torch_harmonics.distributed as thd

import ranks

warnings.simplefilter("ignore")
rows, columns = int(sys.argv[2]), int(sys.argv[3])


def block(x, row, column):
    x = x.split(thd.compute_split_shapes(x.shape[-2], rows), -2)[row]
    return x.split(thd.compute_split_shapes(x.shape[-1], columns), -1)[column]


with ranks.process_group(sys.argv[1]) as device:
    grid = torch.arange(rows * columns).view(rows, columns)
    place = row, column = divmod(dist.get_rank(), columns)
    polar, azimuth = ([dist.new_group(one) for one in cut.tolist()] for cut in (grid.T, grid))
    thd.init(polar[column], azimuth[row])
    torch.manual_seed(0)
    for name in ("RealSHT", "InverseRealSHT", "RealVectorSHT", "InverseRealVectorSHT"):
        whole = getattr(th, name)(13, 21, grid="legendre-gauss").to(device)
        split = getattr(thd, f"Distributed{name}")(13, 21, grid="legendre-gauss").to(device)
        for module in (whole, split) if dist.get_rank() == 0 else (whole,):
            getattr(module, "weights" if name[0] == "R" else "dpct" if "Vector" in name else "pct")
        for batch in [(2, 5), (1,)]:  # the last leaves ranks with no field
            shape = (whole.lmax, whole.mmax) if "Inverse" in name else (13, 21)
            dtype = torch.complex128 if "Inverse" in name else torch.float64
            x = torch.randn(*batch, *[2] * ("Vector" in name), *shape, dtype=dtype).to(device)
            own = block(x, *place).clone().requires_grad_()
            y, own_y = whole(x.requires_grad_()), split(own)
            push = torch.randn(y.shape, dtype=y.dtype).to(device)
            y.backward(push)
            own_y.backward(block(push, *place))
            torch.testing.assert_close(own_y, block(y, *place), rtol=0, atol=1e-11)
            torch.testing.assert_close(own.grad, block(x.grad, *place), rtol=0, atol=1e-11)

    # On a GPU, a small float32 transform has the same bits as on one rank.
    x = torch.randn(10, 13, 21).to(device)
    whole, split = (kind(13, 21).to(device) for kind in (th.RealSHT, thd.DistributedRealSHT))
    slack = 0 if x.is_cuda else 1e-6
    torch.testing.assert_close(split(block(x, *place)), block(whole(x), *place), rtol=0, atol=slack)
