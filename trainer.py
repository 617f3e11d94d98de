"""The one training loop, for every backbone and head."""

import math
import shlex
import time
from contextlib import closing, nullcontext
from dataclasses import replace

import numpy as np
import torch
from tqdm import tqdm

from gapcount.datasets.loader import Batch
from gapcount.misc import team
from gapcount.misc.errors import Refusal, command
from gapcount.misc.files import locked, remove_partials
from gapcount.misc.metrics import count_metrics
from gapcount.misc.runs import BEST, LATEST, kept_row
from gapcount.models.prediction import Prediction
from gapcount.training.record import History, Record
from gapcount.training.run import Run
from gapcount.training.schedule import epochs_before_settling, learning_rate

SILENT_BATCHES = 50  # with people in them, in a row, before the output is taken for dead


def train(run: Run) -> None:
    if team.rank():
        return Trainer(run).train()
    with locked(run.folder, "trained"):
        remove_partials(run.folder)
        Trainer(run).train()


class Trainer:
    def __init__(self, run: Run) -> None:
        self.run, self.model, self.settings = run, run.model, run.model.settings
        self.shared = team.shared(self.model)
        self.steps = self.settings.EPOCH_STEPS or run.train.one_pass()
        self.autocast = self.model.autocast()
        self.scaler = torch.amp.GradScaler(enabled=self.model.precision() == torch.float16)
        self.optimizer = torch.optim.Adam(
            self.model.parameters(), weight_decay=self.settings.WEIGHT_DECAY, fused=True
        )
        self.history: History = []
        if state := run.start.training:
            self.optimizer.load_state_dict(state["optimizer"])
            if state["scaler"]:
                self.scaler.load_state_dict(state["scaler"])
            self.history = state["history"]

    def train(self) -> None:
        settings, folder, done = self.settings, self.run.folder, self.run.start.epoch
        print(
            f"Training {settings.NET} with the {settings.HEAD} head on {self.run.device}: {folder}"
        )
        last, steps = settings.MAX_EPOCH, self.steps
        bar = tqdm(
            initial=done * steps,
            total=last * steps,
            unit="batch",
            smoothing=0,
            mininterval=1,
            disable=team.rank() > 0,
        )
        recording = (
            nullcontext() if team.rank() else closing(Record(folder, settings, self.history))
        )
        with bar, recording as record:
            for epoch in range(done + 1, last + 1):
                began = time.perf_counter()
                row = {"epoch": epoch, "train_loss": self.train_epoch(epoch, bar)}
                due = epoch % settings.VAL_FREQ == 0 or epoch == last
                scores = self.validate() if due else dict.fromkeys(["val_loss", "val_mae"])
                rate, seconds = self.optimizer.param_groups[0]["lr"], time.perf_counter() - began
                self.history.append({**row, **scores, "lr": rate, "seconds": round(seconds, 2)})
                if record:
                    # First: after the last epoch's checkpoint, no resumed run would write it.
                    line = record.publish()
                    self.save(epoch)
                    bar.write(line)
        best = shlex.quote((folder / BEST).as_posix())
        print(f"{BEST} is epoch {self.best_epoch()}. Next:")
        print(f"{command('test')} {best}\n{command('count')} VIDEO --model {best}")

    def train_epoch(self, epoch: int, bar: tqdm) -> float:
        # Each epoch's randomness comes from its number alone, so a resumed run repeats it.
        rng = np.random.default_rng([self.settings.SEED, epoch])
        torch.manual_seed(int(rng.integers(2**63)))
        settling = epoch > epochs_before_settling(self.settings)
        self.model.train(not settling)
        # These stay on the device: reading one makes the loader wait for it.
        total, silent = torch.zeros(2, device=self.run.device)
        peopled = 0
        for step, batch in enumerate(self.run.train.shuffled(self.steps, rng, settling), 1):
            output, loss = self.forward(self.shared, batch)
            self.descend(loss, learning_rate(self.settings, epoch, step, self.steps))

            has_people = bool(batch.targets[:, 0].any())
            peopled += has_people
            total = total + loss.detach()
            silent = (silent + has_people) * ~self.model.head.people(output.detach())[:, 0].any()
            if step % self.settings.PRINT_FREQ == 0 or step == self.steps:
                enough = SILENT_BATCHES if step < self.steps else min(SILENT_BATCHES, peopled)
                self.check(epoch, total.item(), dead=silent.item() >= max(enough, 1))
                bar.set_description(f"epoch {epoch}, loss {total.item() / step:.3g}", refresh=False)
            bar.update()
        return float(np.mean(team.gather(total.item()))) / self.steps

    def descend(self, loss: torch.Tensor, rate: float) -> None:
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        if self.settings.GRAD_CLIP:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.GRAD_CLIP)
        self.scaler.step(self.optimizer)
        self.scaler.update()

    def forward(self, model: torch.nn.Module, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        device = self.run.device
        with self.autocast:
            output = model(self.model.normalise(batch.images))
        return output, self.model.head.loss(output, batch.targets.to(device, non_blocking=True))

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        team.agree_on_buffers(self.model.eval())
        loader, rows = self.run.val, []
        for batch in loader.in_order():
            output, loss = self.forward(self.model, batch)
            size = batch.images.shape[1], batch.images.shape[2]
            people = self.model.head.people(output).cpu().numpy()
            for frame, maps in zip(batch.frames, people, strict=True):
                count = Prediction(maps, size, self.model.head.stride).count(loader.zone)
                rows.append((loss.item(), loader.counts(frame, loader.zone)[0], count))
        losses, true, predicted = np.array([row for own in team.gather(rows) for row in own]).T
        self.check(len(self.history) + 1, losses.sum(), dead=False)
        return {"val_loss": float(losses.mean()), "val_mae": count_metrics(true, predicted)["mae"]}

    def check(self, epoch: int, loss: float, dead: bool) -> None:
        """All the processes stop together, if any has a fault."""
        loss, dead = np.sum(team.gather((loss, dead)), axis=0)
        if not math.isfinite(loss):
            fault = "the loss is not a finite number"
        elif dead:
            fault = "the output ReLU has died, so every count is 0"
        else:
            return
        raise Refusal(
            f"Stopped in epoch {epoch}: {fault}. Train again with LR below {self.settings.LR:g}, "
            "or with another SEED."
        )

    def best_epoch(self) -> int | None:
        row = kept_row(self.history, self.settings.KEEP)
        return row["epoch"] if row else None

    def save(self, epoch: int) -> None:
        """The best model goes first: a run that stops between the two only repeats this epoch."""
        checkpoint = replace(
            self.run.start, weights=self.model.state_dict(), epoch=epoch, training=None
        )
        if self.best_epoch() == epoch:
            checkpoint.save(self.run.folder / BEST)
        training = {
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
            "history": self.history,
        }
        replace(checkpoint, training=training).save(self.run.folder / LATEST)
