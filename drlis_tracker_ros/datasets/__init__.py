"""Reading footage and ground truth from videos, image folders, bags and manifests."""
