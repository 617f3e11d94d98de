"""Every setting of a run. Edit this file, then run `python gap_trainer.py`.

A preset (`--config paper`) is laid over these values, and KEY=VALUE arguments over both.
"""

from easydict import EasyDict

cfg = EasyDict()

# ---- Data
# Demo, MOT17_09, MOT20_02, RHC, PETS09, Mall, SHHA, SHHB, or Custom with DATA_PATH.
cfg.DATASET = "Demo"
# "time": train on the start, test on the end. "random": the paper's; it flatters video, as every
# test frame has a near twin in training. A data set with its own test part keeps it.
cfg.SPLIT = "time"
cfg.SPLIT_SEED = 0  # apart from SEED, so that runs with different seeds share their test frames
cfg.VAL_SHARE = 0.2
cfg.TEST_SHARE = 0.2
cfg.TRAIN_FRAMES = None  # train on only this many frames, evenly spread; None is all of them
cfg.CACHE_PATH = "cache"  # decoded frames; safe to delete between runs

# Each data set has more settings in datasets/<NAME>/setting.py, explained in
# datasets/defaults.py. Any of them set here wins, for example:
# cfg.DATA_PATH = "data/my_camera"
# cfg.ZONES = "my_zone.json"

# ---- Model
# MobileNetV3 (light), Res50, Res101, CSRNet, Res101_SFCN (the paper's four), VGG, VGG_DECODER,
# AlexNet, MCNN, or the name of any timm network.
cfg.NET = "MobileNetV3"
# "gap": the Gap Regularizer. "standard": the backbone's own prediction layers. Both learn one zone.
# "zone" counts any zones; train it with `--config fast`.
cfg.HEAD = "gap"
cfg.PRETRAINED = True  # True: download ImageNet weights. False: random. Or the path of a file.
cfg.PRE_GCC = False  # start from the checkpoint PRE_GCC_MODEL, ours or C-3's
cfg.PRE_GCC_MODEL = None
cfg.GAP_LAMBDA = 0.9  # weight of the inside map's loss; the paper tries 0.7, 0.8 and 0.9
cfg.GAP_OUTSIDE_WEIGHT = None  # weight of the outside map's loss; None is 1 - GAP_LAMBDA
cfg.GAP_HIDDEN_RELU = True  # a ReLU between each branch's two convolutions
cfg.MASK_OUTSIDE = False  # blank the picture outside the zone: a control for the paper's method

# ---- Training
cfg.SEED = 3035
cfg.MAX_EPOCH = 10
cfg.EPOCH_STEPS = None  # batches in an epoch; None is one pass over the training frames
cfg.LR = None  # Adam's rate; None is the backbone's own, 1e-5 for the paper's four
cfg.WEIGHT_DECAY = 0.0
# The share of epochs, at the end, that train as the model will count: with fixed BatchNorm
# statistics, and on frames in their own scale and colours. At 0, a model trained on batches of
# one frame leans on that frame's own statistics, and errs far more without them.
cfg.SETTLE = 0.5
cfg.GRAD_CLIP = None  # the largest norm that a step's gradient may have
cfg.WARM_UP_STEPS = 100  # in which the rate rises from 0; full first steps can kill the output ReLU
# "decay": by the next three settings. "cosine": down to 0 at the last step.
cfg.LR_SCHEDULE = "decay"
cfg.LR_DECAY = 0.995  # the rate is multiplied by this...
cfg.NUM_EPOCH_LR_DECAY = 1  # ...every so many epochs...
cfg.LR_DECAY_START = -1  # ...once more than this many are done
cfg.VAL_FREQ = 1  # epochs between validations; the last epoch is always validated
cfg.KEEP = "best"  # best.pth is the epoch with the "best" validation loss, or the "last" validated
cfg.PRINT_FREQ = 10  # batches between reports of the loss

# ---- Machine
cfg.DEVICE = "auto"  # "auto" takes the first of "cuda", "mps" and "cpu" that is there
cfg.GPU_ID = [0]  # the CUDA device to use; for several, start with torchrun
cfg.AMP = True  # train in mixed precision where that is faster: see docs/training.md

# ---- Output
cfg.EXP_PATH = "exp"
cfg.EXP_NAME = None  # the run's folder in EXP_PATH; None names it by time, data set and model
cfg.RESUME = False  # go on with a stopped run, under the settings that it started with
cfg.RESUME_PATH = None  # its folder or latest_state.pth; None is EXP_NAME, else the newest run
cfg.SSIM_SCALE = 100.0  # test.py multiplies the maps by this before it takes their SSIM
